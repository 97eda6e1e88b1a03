pdl.pattern @inline : benefit(2) {
  %t = type : i32
  %ts = types : [i32, f32]
  %any = pdl.types
  %x = operand : %t
  %xs = operands : %ts
  %a = attribute : %t
  %k = attribute = 1 : i32 attributes {note}
  %inner = operation "acme.inner"(%x, %xs : !pdl.value, !pdl.range<value>) {"a" = %a, "k" = %k} -> (%t, %any : !pdl.type, !pdl.range<type>)
  %first = result 0 of %inner
  %all = results of %inner
  %rest = results 1 of %inner -> !pdl.range<value>
  %root = operation (%first, %all, %rest : !pdl.value, !pdl.range<value>, !pdl.range<value>)
  %c = apply_native_constraint "check"(%a : !pdl.attribute) : !pdl.attribute {isNegated = true}
  rewrite %root {
    %r = range %x, %xs : !pdl.value, !pdl.range<value>
    %e = range : !pdl.range<type>
    %n = apply_native_rewrite "make"(%r : !pdl.range<value>) : !pdl.operation
    replace %root with %n
    replace %inner with (%r : !pdl.range<value>)
    erase %n
  }
}
pdl.pattern : benefit(1) { %root = operation "acme.op"  rewrite %root with "outside"(%root : !pdl.operation) }
