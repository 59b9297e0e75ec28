/-!
`probe NUMBER…` makes each system call with arguments that no kernel takes, and prints why it failed on
standard error. The self-test tells by that whether the sandbox's filter refused it.
-/

@[extern "syscall"] opaque syscall (number a b c d e f : USize) : BaseIO USize
@[extern "perror"] opaque perror (label : USize) : BaseIO Unit

def main (numbers : List String) : IO Unit := do
  let bad : USize := 0 - 1
  for number in numbers do
    if (← syscall number.toNat!.toUSize bad bad bad bad bad bad) == bad then perror 0 else IO.eprintln "Success"
