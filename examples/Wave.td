// A small dialect of sampled signals. `wave_pass.py` is a pass on it, and `wave.mlir` an input.

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Wave_Dialect : Dialect {
  let name = "wave";
  let useDefaultTypePrinterParser = 1;
}

def Wave_Signal : TypeDef<Wave_Dialect, "Signal"> {
  let mnemonic = "signal";
  let summary = "a signal";
  let parameters = (ins "::mlir::Type":$sample, "unsigned":$rate);
  let assemblyFormat = "`<` $sample `at` $rate `>`";
}

def Wave_Axis : I32EnumAttr<"Axis", "time or level", [
  I32EnumAttrCase<"Time", 0, "time">,
  I32EnumAttrCase<"Level", 1, "level">
]>;

class Wave_Op<string name, list<Trait> traits = []> : Op<Wave_Dialect, name, traits>;

def Wave_FuncOp : Wave_Op<"func", [FunctionOpInterface, IsolatedFromAbove]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region AnyRegion:$body);
  let hasCustomAssemblyFormat = 1;
}

def Wave_ReturnOp : Wave_Op<"return", [Pure, Terminator, ReturnLike, HasParent<"FuncOp">]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Wave_CallOp : Wave_Op<"call", [CallOpInterface]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)";
}

def Wave_MirrorOp : Wave_Op<"mirror", [Pure, AllTypesMatch<["input", "output"]>]> {
  let arguments = (ins Wave_Signal:$input, Wave_Axis:$axis);
  let results = (outs Wave_Signal:$output);
  let assemblyFormat = "$input `in` $axis attr-dict `:` type($input)";
}

def Wave_MapOp : Wave_Op<"map", [RecursiveMemoryEffects, RecursivelySpeculatable,
                                 AllTypesMatch<["input", "output"]>]> {
  let arguments = (ins Wave_Signal:$input);
  let results = (outs Wave_Signal:$output);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$input attr-dict `:` type($input) $body";
}

def Wave_YieldOp : Wave_Op<"yield", [Pure, Terminator, HasParent<"MapOp">]> {
  let arguments = (ins AnyFloat:$sample);
  let assemblyFormat = "$sample attr-dict `:` type($sample)";
}

def Wave_PlayOp : Wave_Op<"play", [MemoryEffects<[MemWrite]>]> {
  let arguments = (ins Wave_Signal:$input);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}
