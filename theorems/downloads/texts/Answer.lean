$imports
import Linker

-- The answer to Challenge.lean, for comparator. It is Certificate.lean with every name of the statement kept.

#certify_exactly
$steps
