pdl.pattern : benefit(1) {
  %root = operation
  // expected-error @below {{expected a bindable user when defined in the matcher body of a `pdl.pattern`}}
  %t = type
  rewrite %root with "r"
}

// -----

pdl.pattern : benefit(1) {
  %root = operation
  // expected-error @below {{expected rewrite region to be non-empty if external name is not specified}}
  rewrite %root
}

// -----

pdl.pattern : benefit(1) {
  %root = operation
  rewrite %root {
    // expected-error @below {{must have an operation name when nested within a `pdl.rewrite`}}
    %o = operation
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation
  rewrite %root {
    // expected-error @below {{expected constant value when specified within a `pdl.rewrite`}}
    %a = attribute
  }
}

// -----

// expected-error @below {{the pattern must contain at least one `pdl.operation`}}
pdl.pattern : benefit(1) {
  rewrite with "r"
}

// -----

// expected-error @below {{element of pdl.range cannot be another range}}
func.func private @f(!pdl.range<range<value>>)
