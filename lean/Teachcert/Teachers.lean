/-! # The teachers: definitions and statements -/
