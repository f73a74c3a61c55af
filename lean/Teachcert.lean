-- The audit sees what this file imports.
import Teachcert.Teachers
