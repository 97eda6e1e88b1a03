// expected-error @below {{repeated DLTI key: "a"}}
module attributes {acme.a = #dlti.map<"a" = 1, "a" = 2>} {}
