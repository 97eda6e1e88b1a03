module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !transform.any_op {transform.readonly}) {
    // expected-error @below {{does not reference a named transform sequence}}
    transform.include @other failures(propagate) (%h) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !transform.any_op {transform.readonly}) {
    // expected-error @below {{unresolved matcher symbol @other}}
    %0 = transform.collect_matching @other in %h : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !transform.any_op {transform.readonly}) {
    // expected-error @below {{expected the listed values to be unique}}
    %0 = transform.get_result %h[1, 1] : (!transform.any_op) -> !transform.any_value
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !transform.any_op {transform.readonly}) {
    // expected-error @below {{result #0 must be TransformHandleTypeInterface instance, but got 'i32'}}
    %0 = transform.get_parent_op %h : (!transform.any_op) -> i32
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !transform.any_op {transform.readonly}) {
    // expected-error @below {{duplicate keys found in options dictionary}}
    %0 = transform.apply_registered_pass "cse" with options = {a = 1, a = 2} to %h : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !transform.any_op {transform.readonly}) {
    // expected-error @below {{expects the types of the terminator operands to match the types of the result}}
    %0 = transform.sequence %h : !transform.any_op -> !transform.any_op failures(propagate) { ^b(%a: !transform.any_op): transform.yield }
    transform.yield
  }
}

// -----

// expected-error @below {{expects the parent symbol table to have the 'transform.with_named_sequence' attribute}}
transform.named_sequence @s() { transform.yield }
