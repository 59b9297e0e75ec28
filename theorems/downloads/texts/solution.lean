
-- Replace the `sorry` above, and keep this: the judge checks what is named `solution`.
theorem solution$levels : type_of% @_root_.$name$levels := @_root_.$name$levels
