"""Seeded programs of `linalg`, `tensor` and masked `vector` operations.

Operations that look alike stand inside and outside regions that give them another meaning, and
regions that trap or read memory stand in loops.
"""

from hazards import Daring
from random_programs import join

TENSOR, PADDED, BUFFER = "tensor<4xi32>", "tensor<6xi32>", "memref<4xi32>"
VECTOR, MASK = "vector<4xi32>", "vector<4xi1>"
EACH = "affine_map<(i) -> (i)>"


def generate(seed):
    return Tensors(seed).program()


class Tensors(Daring):
    def program(self):
        self.line("func.func @main() -> i64 {")
        with self.scope():
            self.offer([self.hidden(n, "i32") for n in (3, -8)], ["i32"] * 2)
            for _ in range(self.random.randint(3, 6)):
                self.statement()
            self.finish()
        return self.text()

    def statement(self):
        kinds = [self.generic, self.generic, self.named, self.padded, self.generated, self.sliced]
        kinds += [self.reductions, self.reductions, self.masked_memory, self.on_buffers]
        kinds += [self.repeated, self.repeated, self.idle_pad, self.copied] * (self.depth < 3)
        self.pick(kinds)()

    def known(self, type):
        return [name for name, each in self.values if each == type]

    def scalar(self):
        return self.pick(self.known("i32")) if self.chance(0.7) else self.constant("i32")

    def numbers(self):
        return [self.random.randint(-50, 50) for _ in range(4)]

    def tensor(self):
        if self.known(TENSOR) and self.chance(0.7):
            return self.pick(self.known(TENSOR)[-2:])
        made = self.op(f"tensor.from_elements {join(self.scalar() for _ in range(4))} : {TENSOR}")
        self.offer([made], [TENSOR])
        return made

    def vector(self):
        if not self.known(VECTOR) or self.chance(0.3):
            made = self.op(f"arith.constant dense<{self.numbers()}> : {VECTOR}")
            made = self.op(f"vector.insert {self.scalar()}, {made}[1] : i32 into {VECTOR}")
            self.offer([made], [VECTOR])
        return self.pick(self.known(VECTOR)[-2:])

    def mask(self):
        count = self.random.randint(0, 4)
        if self.chance(0.5):
            return self.op(f"vector.create_mask {self.hidden(count, 'index')} : {MASK}")
        return self.op(f"vector.constant_mask [{count}] : {MASK}")

    def buffer(self):
        made = self.op(f"memref.alloca() : {BUFFER}")
        self.line(f"linalg.fill ins({self.scalar()} : i32) outs({made} : {BUFFER})")
        return made

    def cell(self, count=4):
        return self.constant("index", self.random.randrange(count))

    def show(self, tensor, type=TENSOR):
        for index in range(4 if type == TENSOR else 6):
            place = self.constant("index", index)
            self.observe(self.op(f"tensor.extract {tensor}[{place}] : {type}"), "i32")
        self.offer([tensor], [type])

    def mixed(self, values):
        total = self.pick(values)
        for value in values:
            total = self.binary(self.pick(["addi", "subi", "xori"]), value, total, "i32")
            total = self.binary("muli", total, 3, "i32")
        return total

    def position(self):
        return self.convert(self.op("linalg.index 0 : index"), "index", "i32")

    def elementwise(self, source, target, type, may_nest):
        """A `linalg.generic` that uses its position, and may hold another that uses its own."""
        parts = f'{{indexing_maps = [{EACH}, {EACH}], iterator_types = ["parallel"]}}'
        head = f"linalg.generic {parts} ins({source} : {type}) outs({target} : {type}) {{"
        results = self.results([type] * (type == TENSOR), head)
        given, _ = self.label(self.name("^b"), ["i32"] * 2)
        with self.scope():
            values = [given, self.position(), self.scalar()]
            if may_nest and self.chance(0.5):
                empty = self.op(f"tensor.empty() : {TENSOR}")
                (inner,) = self.elementwise(self.tensor(), empty, TENSOR, False)
                values.append(self.op(f"tensor.extract {inner}[{self.cell()}] : {TENSOR}"))
            self.line(f"linalg.yield {self.mixed(values)} : i32")
        self.line(f"}} -> {type}" if results else "}")
        return results

    def generic(self):
        empty = self.op(f"tensor.empty() : {TENSOR}")
        self.show(*self.elementwise(self.tensor(), empty, TENSOR, True))

    def named(self):
        inputs = f"ins({self.tensor()}, {self.tensor()} : {TENSOR}, {TENSOR})"
        for name in self.random.choices(["add", "sub", "mul", "max"], k=2):
            empty = self.op(f"tensor.empty() : {TENSOR}")
            self.show(self.op(f"linalg.{name} {inputs} outs({empty} : {TENSOR}) -> {TENSOR}"))

    def on_buffers(self):
        source, target, cell = self.buffer(), self.buffer(), self.cell()
        for _ in range(2):
            self.observe(self.op(f"memref.load {target}[{cell}] : {BUFFER}"), "i32")
            self.elementwise(source, target, BUFFER, False)

    def pad(self, source, fill):
        low = self.random.randint(0, 2)
        made = self.op(f"tensor.pad {source} low[{low}] high[{2 - low}] {{")
        self.label(self.name("^b"), ["index"])
        with self.scope():
            self.line(f"tensor.yield {fill()} : i32")
        self.line(f"}} : {TENSOR} to {PADDED}")
        return made

    def padded(self):
        """The padding is read from a cell that each iteration changes."""
        source, buffer, cell = self.tensor(), self.buffer(), self.cell()
        places = [self.constant("index", each) for each in (0, 5)]

        def body(index, carried):
            self.line(f"memref.store {carried}, {buffer}[{cell}] : {BUFFER}")
            made = self.pad(source, lambda: self.op(f"memref.load {buffer}[{cell}] : {BUFFER}"))
            return self.mixed([self.op(f"tensor.extract {made}[{x}] : {PADDED}") for x in places])

        self.observe(self.loop(self.hidden(3, "index"), self.scalar(), "i32", body), "i32")

    def idle_pad(self):
        source, zero, top = self.tensor(), self.hidden(0, "i32"), self.scalar()

        def body(index, carried):
            made = self.pad(source, lambda: self.binary("divsi", top, zero, "i32"))
            return self.op(f"tensor.extract {made}[{index}] : {PADDED}")

        self.observe(self.loop(self.hidden(0, "index"), top, "i32", body), "i32")

    def generated(self):
        made = self.op("tensor.generate {")
        (index,) = self.label(self.name("^b"), ["index"])
        with self.scope():
            value = self.mixed([self.convert(index, "index", "i32"), self.scalar()])
            self.line(f"tensor.yield {value} : i32")
        self.line(f"}} : {TENSOR}")
        self.show(made)

    def sliced(self):
        whole, half = self.tensor(), "tensor<2xi32>"
        start, end = [f"[{self.random.randint(0, 2)}] [2] [1]" for _ in range(2)]
        part = self.op(f"tensor.extract_slice {self.tensor()}{start} : {TENSOR} to {half}")
        made = self.op(f"tensor.insert_slice {part} into {whole}{end} : {half} into {TENSOR}")
        self.show(self.op(f"tensor.insert {self.scalar()} into {made}[{self.cell()}] : {TENSOR}"))
        self.show(whole)

    def copied(self):
        """Each iteration writes to a buffer of its own, made from one tensor."""
        source, cell = self.op(f"arith.constant dense<{self.numbers()}> : {TENSOR}"), self.cell()

        def body(index, carried):
            buffer = self.op(f"bufferization.to_buffer {source} : {TENSOR} to {BUFFER}")
            value = self.mixed([carried, self.op(f"memref.load {buffer}[{cell}] : {BUFFER}")])
            self.line(f"memref.store {value}, {buffer}[{cell}] : {BUFFER}")
            return value

        self.observe(self.loop(self.hidden(3, "index"), self.scalar(), "i32", body), "i32")

    def reductions(self):
        kind = self.pick(["add", "mul", "xor", "maxsi"])
        reduction = f"vector.reduction <{kind}>, {self.vector()} : {VECTOR} into i32"
        for _ in range(3):
            masked = f"vector.mask {self.mask()} {{ {reduction} }} : {MASK} -> i32"
            self.observe(self.op(self.pick([reduction, masked])), "i32")

    def masked_memory(self):
        buffer, zero, fill = self.buffer(), self.constant("index", 0), self.scalar()
        read = f"vector.transfer_read {buffer}[{zero}], {fill} : {BUFFER}, {VECTOR}"
        write = f"vector.transfer_write {self.vector()}, {buffer}[{zero}] : {VECTOR}, {BUFFER}"
        for _ in range(3):
            masked = f"vector.mask {self.mask()} {{ {read} }} : {MASK} -> {VECTOR}"
            value = self.op(self.pick([read, masked]))
            self.observe(self.op(f"vector.reduction <add>, {value} : {VECTOR} into i32"), "i32")
            if self.chance(0.4):
                self.line(f"vector.mask {self.mask()} {{ {write} }} : {MASK}")

    def repeated(self):
        def body(index, carried):
            self.offer([carried], ["i32"])
            self.statement()
            return self.mixed([carried, self.scalar()])

        count = self.hidden(self.random.randint(0, 3), "index")
        self.offer([self.loop(count, self.scalar(), "i32", body)], ["i32"])
