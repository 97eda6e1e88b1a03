func.func @masks(%m: vector<2x[4]xi1>) {
  %0 = arm_sve.convert_to_svbool %m : vector<2x[4]xi1>
  %1 = arm_sve.convert_from_svbool %0 : vector<2x[8]xi1>
  return
}
