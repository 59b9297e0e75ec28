$imports
import Linker

-- This file shows that `$name` is $verdict. The kernel takes the statement from
-- $statement_path, which reads as follows. Its `sorry` is a placeholder and is not used.
--
$statement

#certify
$steps

#check certified
#print axioms certified
