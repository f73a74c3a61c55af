-- The audit sees what this file imports.
import Teachcert.Teachers
import Teachcert.Checkers.Format
import Teachcert.Checkers.Instances
