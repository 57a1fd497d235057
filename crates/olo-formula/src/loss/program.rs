//! Orders the nodes of one pace into a flat program.
//!
//! A program is a list of passes over `i`. A pass runs its instructions on one tile of terms after
//! another, and keeps nothing but its sums, so what a later pass needs is computed again.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::graph::{Graph, Id, Node, Pace, Place, Terms};
use crate::operation::{Binary, Reduction, Unary};

/// Adds the product of two nodes to the program's output, for each of the terms.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub terms: Terms,
    pub place: Place,
    pub factors: [Id; 2],
}

/// Where an instruction finds a tile of numbers, or one number that stands for them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Cell(usize),
    /// Part of the program's input, with a stride of 0 or 1.
    Input(Place),
}

/// A position among the values that are kept from a slower pace.
#[derive(Clone, Copy, Debug)]
pub struct Kept {
    pub pace: Pace,
    pub start: usize,
}

/// The first field of most is the cell that is written.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Gather(usize, Place),
    Recall(usize, Kept),
    Unary(usize, Unary, Operand),
    Binary(usize, Binary, [Operand; 2]),
    Reduce(usize, Reduction, Operand),
    /// A sum of products.
    Dot(usize, [Operand; 2]),
    /// Writes a product to the output.
    Store(Place, [Operand; 2]),
    /// Writes to the output the product of two tiles and then one number.
    StoreScaled(Place, [Operand; 2], Operand),
    /// Adds a product to the output.
    Accumulate(Place, [Operand; 2]),
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub terms: Terms,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// For each cell, whether it holds a tile or one number.
    pub tiled: Vec<bool>,
    /// The cells that hold one number of a slower pace.
    pub imports: Vec<(usize, Kept)>,
    pub passes: Vec<Pass>,
    /// Whether the output has to start from zero.
    pub clears_output: bool,
    pub value: Option<Operand>,
}

/// The nodes of each slower pace that faster programs use, laid out one after another.
#[derive(Debug)]
pub struct Layout {
    pub dimension: usize,
    pub starts: BTreeMap<Id, usize>,
    pub lengths: [usize; 3],
}

impl Layout {
    fn keep(&mut self, graph: &Graph, id: Id) -> Kept {
        let (pace, size) = (graph[id].pace, if graph[id].indexed { self.dimension } else { 1 });
        let length = &mut self.lengths[pace as usize];
        let extend = || std::mem::replace(length, length.saturating_add(size));
        Kept { pace, start: *self.starts.entry(id).or_insert_with(extend) }
    }
}

/// What a pass is for.
#[derive(Clone, Copy)]
enum Goal {
    Reduce(Id, Reduction, Id),
    Output(Output),
}

#[derive(Default)]
struct Stage {
    scalars: Vec<Id>,
    /// By terms and by the stride of the output.
    passes: BTreeMap<(Terms, i64), Vec<Goal>>,
}

/// The program that computes `value` and writes `outputs`, which are at `pace` or slower.
pub fn compile(
    graph: &Graph,
    layout: &mut Layout,
    pace: Pace,
    value: Option<Id>,
    outputs: &[Output],
) -> Program {
    let mut compiler = Compiler {
        graph,
        layout,
        pace,
        program: Program::default(),
        cells: HashMap::new(),
        spare_tiles: Vec::new(),
        output_is_set: false,
    };
    for stage in stages(graph, pace, value, outputs).into_values() {
        let instructions: Vec<_> = stage.scalars.iter().map(|&id| compiler.compute(id)).collect();
        if !instructions.is_empty() {
            compiler.program.passes.push(Pass { terms: Terms::ONCE, instructions });
        }
        stage.passes.into_iter().for_each(|((terms, _), goals)| compiler.pass(terms, &goals));
    }
    let value = value.map(|id| compiler.operand(id));
    let clears_output = compiler.program.clears_output || !compiler.output_is_set;
    Program { value, clears_output, ..compiler.program }
}

fn stages(
    graph: &Graph,
    pace: Pace,
    value: Option<Id>,
    outputs: &[Output],
) -> BTreeMap<usize, Stage> {
    let mut stages: BTreeMap<usize, Stage> = BTreeMap::new();
    let roots = outputs.iter().flat_map(|output| output.factors).chain(value);
    for id in reachable(graph, roots, pace, |id| graph[id].pace == pace) {
        match graph[id].node {
            Node::Reduce(reduction, body, terms) => {
                let passes = &mut stages.entry(graph[body].stage).or_default().passes;
                passes.entry((terms, 1)).or_default().push(Goal::Reduce(id, reduction, body));
            }
            Node::Input(..) => {}
            _ if graph[id].indexed => {}
            _ => stages.entry(graph[id].stage).or_default().scalars.push(id),
        }
    }
    // An entry of the output gets its shares in the order of `i`, wherever the tiles end, and so
    // has the same bits on every width. That takes one stride for a pass, and this order within it.
    let mut outputs = outputs.to_vec();
    outputs.sort_by_key(|output| -output.place.offset * output.place.stride.signum());
    for output in outputs {
        let own = output.factors.into_iter().filter(|&id| graph[id].pace == pace);
        let stage = stages.entry(own.map(|id| graph[id].stage).max().unwrap_or(0)).or_default();
        stage
            .passes
            .entry((output.terms, output.place.stride))
            .or_default()
            .push(Goal::Output(output));
    }
    stages
}

/// The `wanted` nodes that `roots` need at `pace`, operands first.
fn reachable(
    graph: &Graph,
    roots: impl Iterator<Item = Id>,
    pace: Pace,
    wanted: impl Fn(Id) -> bool,
) -> BTreeSet<Id> {
    let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(id) = waiting.pop() {
        if wanted(id) && found.insert(id) && graph[id].pace == pace {
            waiting.extend(graph[id].node.operands());
        }
    }
    found
}

struct Compiler<'a> {
    graph: &'a Graph,
    layout: &'a mut Layout,
    pace: Pace,
    program: Program,
    cells: HashMap<Id, usize>,
    spare_tiles: Vec<usize>,
    output_is_set: bool,
}

impl Compiler<'_> {
    fn pass(&mut self, terms: Terms, goals: &[Goal]) {
        let (graph, pace) = (self.graph, self.pace);
        let product = self.last_product(goals);
        let roots: Vec<Id> = goals.iter().flat_map(|&goal| self.needs(goal, product)).collect();
        let computed = |id: Id| graph[id].indexed && self.in_place(id).is_none();
        let nodes = reachable(graph, roots.iter().copied(), pace, computed);
        let operands = |id: Id| graph[id].node.operands().filter(move |_| graph[id].pace == pace);

        let mut uses: HashMap<Id, usize> = HashMap::new();
        for id in nodes.iter().flat_map(|&id| operands(id)).chain(roots) {
            *uses.entry(id).or_default() += 1;
        }
        let mut instructions = Vec::new();
        for &id in &nodes {
            instructions.push(self.compute(id));
            for operand in operands(id).filter(|operand| nodes.contains(operand)) {
                if *uses.entry(operand).and_modify(|left| *left -= 1).or_default() == 0 {
                    self.spare_tiles.extend(self.cells.remove(&operand));
                }
            }
        }
        instructions.extend(goals.iter().map(|&goal| self.reach(goal, product)));
        self.spare_tiles.extend(nodes.iter().filter_map(|id| self.cells.remove(id)));
        self.program.passes.push(Pass { terms, instructions });
    }

    /// The two factors of a term, if a sum can multiply them as it goes.
    fn factors(&self, reduction: Reduction, body: Id) -> Option<[Id; 2]> {
        match (reduction, self.graph[body].node) {
            (Reduction::Sum, Node::Binary(Binary::Multiply, a, b)) => {
                Some([a, b]).filter(|_| self.graph[a].indexed && self.graph[b].indexed)
            }
            _ => None,
        }
    }

    fn needs(&self, goal: Goal, product: Option<[Id; 2]>) -> [Id; 2] {
        match goal {
            Goal::Reduce(_, reduction, body) => self.factors(reduction, body).unwrap_or([body; 2]),
            Goal::Output(output) => product.unwrap_or(output.factors),
        }
    }

    /// The factors of a gradient's last product, if this pass can form it while it stores.
    fn last_product(&self, goals: &[Goal]) -> Option<[Id; 2]> {
        let mut outputs = goals.iter().filter_map(|goal| match goal {
            Goal::Output(output) => Some(output),
            Goal::Reduce(..) => None,
        });
        let output = outputs.next().filter(|_| outputs.next().is_none())?;
        let stores = self.pace == Pace::Query && !self.output_is_set && output.place == Place::OWN;
        match self.graph[output.factors[0]].node {
            Node::Binary(Binary::Chain, a, b)
                if stores && output.terms.count == self.layout.dimension =>
            {
                Some([a, b]).filter(|_| self.graph[a].indexed && self.graph[b].indexed)
            }
            _ => None,
        }
    }

    fn reach(&mut self, goal: Goal, product: Option<[Id; 2]>) -> Instruction {
        let operands = self.needs(goal, product).map(|id| self.operand(id));
        match goal {
            Goal::Reduce(id, reduction, body) => match self.factors(reduction, body) {
                Some(_) => Instruction::Dot(self.cell(id), operands),
                None => Instruction::Reduce(self.cell(id), reduction, operands[0]),
            },
            // Each entry of a slower pace is written once.
            Goal::Output(Output { terms, place, factors: [_, coefficient] }) => {
                let first = !std::mem::replace(&mut self.output_is_set, true);
                if product.is_some() {
                    return Instruction::StoreScaled(place, operands, self.operand(coefficient));
                }
                if self.pace != Pace::Query || (first && terms.count == self.layout.dimension) {
                    return Instruction::Store(place, operands);
                }
                self.program.clears_output |= first;
                Instruction::Accumulate(place, operands)
            }
        }
    }

    fn compute(&mut self, id: Id) -> Instruction {
        let cell = self.cell(id);
        match self.graph[id].node {
            Node::Input(pace, place) if pace == self.pace => Instruction::Gather(cell, place),
            Node::Unary(function, a) if self.graph[id].pace == self.pace => {
                Instruction::Unary(cell, function, self.operand(a))
            }
            Node::Binary(operator, a, b) if self.graph[id].pace == self.pace => {
                Instruction::Binary(cell, operator, [a, b].map(|id| self.operand(id)))
            }
            _ => Instruction::Recall(cell, self.layout.keep(self.graph, id)),
        }
    }

    /// The place of a node that can be read straight from the input.
    fn in_place(&self, id: Id) -> Option<Place> {
        match self.graph[id].node {
            Node::Input(pace, place @ Place { stride: 0 | 1, .. }) if pace == self.pace => {
                Some(place)
            }
            _ => None,
        }
    }

    fn operand(&mut self, id: Id) -> Operand {
        if let Some(place) = self.in_place(id) {
            return Operand::Input(place);
        }
        if !self.cells.contains_key(&id) {
            let import = (self.cell(id), self.layout.keep(self.graph, id));
            self.program.imports.push(import);
        }
        Operand::Cell(self.cells[&id])
    }

    /// A free cell for a node.
    fn cell(&mut self, id: Id) -> usize {
        let tiled = self.graph[id].indexed;
        let cell = self.spare_tiles.pop_if(|_| tiled).unwrap_or_else(|| {
            self.program.tiled.push(tiled);
            self.program.tiled.len() - 1
        });
        self.cells.insert(id, cell);
        cell
    }
}
