
-- Replace the `sorry` above, and keep this: the judge checks what is named `solution`.
set_option linter.defProp false in
def _root_.solution := @_root_.$name
