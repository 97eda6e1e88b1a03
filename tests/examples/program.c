/* Each function has a load that careless forwarding would get wrong. */
int printf(const char *, ...);

int global;
void bump(int *p) { *p += 1; }

int aliased(int *p, int *q) { *p = 1; *q = 2; return *p; }
int escaped(void) { int x = 1; bump(&x); return x; }
int through_pointer(void) { int x = 1, *p = &x; x = 3; *p = 4; return x; }
int global_and_call(void) { global = 5; bump(&global); return global; }
int punned(void) { union { int i; short s; } u; u.i = 0x10001; u.s = 2; u.i += 1; return u.s; }
int copied(void) { struct { int a, b; } x, y = {6, 7}; *(int *)&x = 1; x = y; return *(int *)&x; }
int joined(int c) { int x = 1; if (c) x = 2; return x; }
int looped(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += i; return sum; }
int kept(void) { volatile int v = 8; _Atomic int a; a = 9; return v + a; }

int forwarded(int a, int b) { int c = a + b; bump(&global); if (a) return c * c; return c; }

int main(void) {
  int cell;
  printf("%d %d %d %d ", aliased(&cell, &cell), escaped(), through_pointer(), global_and_call());
  printf("%d %d %d %d ", punned(), copied(), joined(0), joined(1));
  printf("%d %d %d\n", looped(5), kept(), forwarded(2, 3));
}
