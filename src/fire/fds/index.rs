//! The `.smv` file of an FDS case, which lists its meshes, obstructions and slices.

use std::str::FromStr;

use crate::error::{Fault, Place, excerpt};

const REMEDY: &str = "copy the file again from the folder of the FDS run";

pub struct Mesh {
    /// The coordinates of the nodes along x, y and z, in m.
    pub nodes: [Vec<f64>; 3],
    /// The first and the last node of each obstruction along x, y and z.
    pub solids: Vec<[[usize; 2]; 3]>,
}

/// The part of a slice that lies in one mesh.
pub struct Slice {
    /// An index into the meshes.
    pub mesh: usize,
    /// Whether value `i` belongs to the cell between the nodes `i - 1` and `i`, and not to the node `i`.
    pub is_in_cells: bool,
    /// Its first and its last index along x, y and z.
    pub range: [[usize; 2]; 3],
    pub file: String,
    pub quantity: String,
    /// Where the index lists it.
    pub place: Place,
}

#[derive(Default)]
pub struct Index {
    pub meshes: Vec<Mesh>,
    pub slices: Vec<Slice>,
}

impl Slice {
    /// The number of its values along x, y and z.
    pub fn size(&self) -> [usize; 3] {
        self.range.map(|[first, last]| last - first + 1)
    }
}

struct Lines<'a> {
    rest: std::str::Lines<'a>,
    /// The number of the line that was taken last.
    number: usize,
    file: &'a Place,
}

impl<'a> Lines<'a> {
    fn fault(&self, problem: impl Into<String>) -> Fault {
        self.file.at_line(self.number).fault(problem, REMEDY)
    }

    fn next(&mut self) -> Option<&'a str> {
        self.rest.next().inspect(|_| self.number += 1)
    }

    fn take(&mut self, what: &str) -> Result<&'a str, Fault> {
        self.next().ok_or_else(|| self.fault(format!("the file ends where {what} should follow")))
    }

    /// The first numbers of `text`, which is part of the line that was taken last.
    fn parse<T: FromStr, const COUNT: usize>(&self, text: &str, what: &str) -> Result<[T; COUNT], Fault> {
        let numbers = text.split_whitespace().take(COUNT).map(|word| word.parse().ok()).collect::<Option<Vec<T>>>();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.ok_or_else(|| self.fault(format!("\"{}\" is not {what}", excerpt(text.trim()))))
    }

    fn numbers<T: FromStr, const COUNT: usize>(&mut self, what: &str) -> Result<[T; COUNT], Fault> {
        let line = self.take(what)?;
        self.parse(line, what)
    }

    /// Reads a count, passes over so many lines, and returns the count.
    fn skip_list(&mut self, what: &str) -> Result<usize, Fault> {
        let [count] = self.numbers::<usize, 1>(&format!("the number of {what}"))?;
        (0..count).try_for_each(|_| self.take(what).map(drop)).map(|()| count)
    }

    fn nodes(&mut self, cells: usize) -> Result<Vec<f64>, Fault> {
        self.skip_list("transformations")?;
        let mut nodes = Vec::<f64>::new();
        for _ in 0..=cells {
            let [_, at_m] = self.numbers::<f64, 2>("a node's number and coordinate")?;
            if !at_m.is_finite() || nodes.last().is_some_and(|&before_m| before_m >= at_m) {
                return Err(self.fault(format!("the node at {at_m} m does not lie beyond the one before it")));
            }
            nodes.push(at_m);
        }
        Ok(nodes)
    }

    fn range(&self, text: &str, mesh: &Mesh) -> Result<[[usize; 2]; 3], Fault> {
        let ends = self.parse::<usize, 6>(text, "six indices of nodes")?;
        let range = [0, 1, 2].map(|axis| [ends[2 * axis], ends[2 * axis + 1]]);
        let fits = range.iter().zip(&mesh.nodes).all(|(&[first, last], nodes)| first <= last && last < nodes.len());
        if fits { Ok(range) } else { Err(self.fault(format!("the indices {ends:?} lie outside their mesh"))) }
    }

    fn slice(&mut self, line: &str, meshes: &[Mesh]) -> Result<Slice, Fault> {
        let [number] = self.parse::<usize, 1>(&line[4..], "the number of a mesh")?;
        let mesh = number.checked_sub(1).filter(|&mesh| mesh < meshes.len());
        let mesh = mesh.ok_or_else(|| self.fault(format!("there is no mesh {number}")))?;
        let (range, place) =
            (self.range(line.rsplit('&').next().unwrap_or(line), &meshes[mesh])?, self.file.at_line(self.number));
        let [file, quantity] =
            [self.take("a slice's file")?, self.take("its quantity")?].map(|text| text.trim().into());
        Ok(Slice { mesh, is_in_cells: line.starts_with("SLCC"), range, file, quantity, place })
    }
}

impl Index {
    pub fn parse(text: &str, file: &Place) -> Result<Self, Fault> {
        let (mut index, mut lines) = (Self::default(), Lines { rest: text.lines(), number: 0, file });
        let (mut cells, mut declared) = ([0; 3], None);
        while let Some(line) = lines.next() {
            // A keyword starts in the first column.
            match (line.split(' ').next().unwrap_or_default(), index.meshes.last_mut()) {
                ("NMESHES", _) => declared = Some(lines.numbers::<usize, 1>("the number of meshes")?[0]),
                ("GRID", _) => {
                    cells = lines.numbers("a mesh's numbers of cells")?;
                    index.meshes.push(Mesh { nodes: Default::default(), solids: Vec::new() });
                }
                ("TRNX", Some(mesh)) => mesh.nodes[0] = lines.nodes(cells[0])?,
                ("TRNY", Some(mesh)) => mesh.nodes[1] = lines.nodes(cells[1])?,
                ("TRNZ", Some(mesh)) => mesh.nodes[2] = lines.nodes(cells[2])?,
                ("OBST", Some(mesh)) => {
                    for _ in 0..lines.skip_list("obstructions")? {
                        let line = lines.take("an obstruction's nodes")?;
                        mesh.solids.push(lines.range(line, mesh)?);
                    }
                }
                // Slices of other kinds follow geometry, and have another format.
                ("SLCF" | "SLCC", _) if !line.contains("# ") || line.contains("# STRUCTURED") => {
                    index.slices.push(lines.slice(line, &index.meshes)?);
                }
                _ => {}
            }
        }
        let whole = index.meshes.iter().filter(|mesh| mesh.nodes.iter().all(|nodes| nodes.len() > 1)).count();
        match declared.unwrap_or(index.meshes.len()).max(index.meshes.len()) {
            0 => Err(file.fault(
                "this is not the index of an FDS case: it has no mesh",
                "name the file CHID.smv that FDS wrote",
            )),
            all if whole < all => Err(lines.fault(format!("the file ends with {whole} of its {all} meshes"))),
            _ => Ok(index),
        }
    }
}
