// expected-error @below {{can only contain attributes with dialect-prefixed names, found: 'plain'}}
module attributes {plain} {}

// -----

// expected-error @below {{region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks}}
"builtin.module"() ({}) : () -> ()

// -----

// expected-error @below {{region should have no arguments}}
"builtin.module"() ({
^entry(%p: i32):
}) : () -> ()

// -----

func.func @f() {
  // expected-error @below {{expected at least one result for cast operation}}
  "builtin.unrealized_conversion_cast"() : () -> ()
  return
}
