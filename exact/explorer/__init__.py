"""A teacher played against every learner and every coin."""
