-- The audit sees what this file imports.
import Teachcert.Checkers.Format
import Teachcert.Checkers.Instances
import Teachcert.Coins.Instances
import Teachcert.Conditions.Instances
import Teachcert.NonRealizable.Instances
import Teachcert.NonRealizable.Weight
import Teachcert.Pruning.Instances
import Teachcert.Random.Instances
import Teachcert.Teachers.Bernoullis
import Teachcert.Teachers.Learners
import Teachcert.Teachers.Printing
import Teachcert.Teachers.Proper
