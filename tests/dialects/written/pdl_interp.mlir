pdl_interp.func @matcher(%root: !pdl.operation) {
  %vs = pdl_interp.get_results of %root : !pdl.range<value>
  %ts = pdl_interp.get_value_type of %vs : !pdl.range<type>
  %v = pdl_interp.extract 0 of %vs : !pdl.value
  %t = pdl_interp.get_value_type of %v : !pdl.type
  %us = pdl_interp.get_users of %v : !pdl.value
  %a = pdl_interp.create_attribute 1
  %k = pdl_interp.create_types [i32]
  %r = pdl_interp.create_range %v, %vs : !pdl.value, !pdl.range<value>
  %0 = pdl_interp.create_operation "acme.a"(%v : !pdl.value) {"a" = %a} -> (%t : !pdl.type)
  %one = arith.constant 1 : i32
  %1 = pdl_interp.create_operation "arith.addi" -> <inferred>
  %2 = pdl_interp.create_operation "acme.b"
  pdl_interp.foreach %u : !pdl.operation in %us { pdl_interp.continue } -> ^next
^next:
  pdl_interp.check_types %ts are [i32] -> ^end, ^end
^end:
  pdl_interp.finalize
}
