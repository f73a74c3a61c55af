"""The engines that take turns on a cover. Each is a generator that improves shared bounds."""
