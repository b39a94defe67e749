//! The assets that were asked for, with all that they refer to. Every tree's blackboard is there, if only as a
//! stand-in, and no blackboard is its own ancestor.

mod guess;
mod places;

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};

use crate::error::Refusal;
use crate::model::{Asset, Board, KeyKind, Link, Node, Reference, Tree};

#[derive(Default)]
pub struct Project {
    pub trees: Vec<Tree>,
    pub boards: Vec<Board>,
    pub enums: Vec<Vec<String>>,
}

impl Project {
    /// A blackboard and its ancestors.
    pub fn lineage(&self, board: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(board), |&board| Link::place(&self.boards[board].parent))
    }
}

/// Reads the asset at a path, if there is a file.
type Load<'a> = &'a dyn Fn(&Path) -> Option<Result<Asset, Refusal>>;

pub fn gather(given: Vec<(PathBuf, Asset)>, load: Load) -> Project {
    let mut gatherer = Gatherer {
        project: Project::default(),
        load,
        given: given.iter().map(|(path, _)| path.clone()).collect(),
        files: HashMap::new(),
        found: HashMap::new(),
        stand_ins: HashMap::new(),
        unlinked: Vec::new(),
    };
    for (path, asset) in given {
        if !gatherer.files.contains_key(&path) {
            gatherer.add(path, Ok(asset));
        }
    }
    while !gatherer.unlinked.is_empty() {
        for (path, kind, place) in mem::take(&mut gatherer.unlinked) {
            gatherer.link(&path, kind, place);
        }
    }
    let mut project = gatherer.project;
    for board in 0..project.boards.len() {
        let is_circle = project.lineage(board).skip(1).take(project.boards.len()).any(|above| above == board);
        if let Some(parent) = project.boards[board].parent.as_mut().filter(|_| is_circle) {
            parent.found = Err("inherits from it in turn".into());
        }
    }
    guess::add_unknown_keys(&mut project);
    project
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Tree,
    Board,
    Enum,
}

#[derive(Clone)]
enum File {
    At(Kind, usize),
    Moved(Reference),
    Refused(String),
}

struct Gatherer<'a> {
    project: Project,
    load: Load<'a>,
    given: Vec<PathBuf>,
    files: HashMap<PathBuf, File>,
    /// The searches so far, by the file that asked.
    found: HashMap<(PathBuf, String, Kind), Result<usize, String>>,
    /// By package.
    stand_ins: HashMap<String, usize>,
    unlinked: Vec<(PathBuf, Kind, usize)>,
}

impl Gatherer<'_> {
    fn add(&mut self, path: PathBuf, asset: Result<Asset, Refusal>) {
        fn push<T>(list: &mut Vec<T>, asset: T) -> usize {
            list.push(asset);
            list.len() - 1
        }
        let file = match asset {
            Ok(Asset::Tree(tree)) => File::At(Kind::Tree, push(&mut self.project.trees, *tree)),
            Ok(Asset::Board(board)) => File::At(Kind::Board, push(&mut self.project.boards, board)),
            Ok(Asset::Enum(values)) => File::At(Kind::Enum, push(&mut self.project.enums, values)),
            Ok(Asset::Moved(to)) => File::Moved(to),
            Err(refusal) => File::Refused(refusal.error.to_string()),
        };
        if let File::At(kind, place) = file {
            self.unlinked.push((path.clone(), kind, place));
        }
        self.files.insert(path, file);
    }

    fn link(&mut self, path: &Path, kind: Kind, place: usize) {
        match kind {
            Kind::Tree => {
                let mut tree = mem::take(&mut self.project.trees[place]);
                self.link_board(path, &mut tree.board);
                tree.top.iter_mut().for_each(|top| self.link_callees(path, top));
                self.project.trees[place] = tree;
            }
            Kind::Board => {
                let mut board = mem::take(&mut self.project.boards[place]);
                self.link_board(path, &mut board.parent);
                for key in &mut board.keys {
                    if let KeyKind::Enum(link) = &mut key.kind {
                        link.found = self.find(path, &link.to, Kind::Enum);
                    }
                }
                self.project.boards[place] = board;
            }
            Kind::Enum => {}
        }
    }

    fn link_callees(&mut self, path: &Path, node: &mut Node) {
        if let Some(link) = &mut node.callee {
            link.found = self.find(path, &link.to, Kind::Tree);
        }
        node.children.iter_mut().for_each(|child| self.link_callees(path, child));
    }

    fn link_board(&mut self, path: &Path, link: &mut Option<Link>) {
        let Some(Link { to, found }) = link else { return };
        *found = self.find(path, to, Kind::Board).or_else(|why| {
            let boards = &mut self.project.boards;
            Ok(*self.stand_ins.entry(to.package.clone()).or_insert_with(|| {
                let missing = Some(format!("{} {why}", to.package));
                boards.push(Board { name: to.name.clone(), missing, ..Board::default() });
                boards.len() - 1
            }))
        });
    }

    fn find(&mut self, from: &Path, to: &Reference, kind: Kind) -> Result<usize, String> {
        let search = (from.to_owned(), to.package.clone(), kind);
        if !self.found.contains_key(&search) {
            let found = self.follow(from.to_owned(), to.package.clone(), kind);
            self.found.insert(search.clone(), found);
        }
        self.found[&search].clone()
    }

    fn follow(&mut self, mut from: PathBuf, mut package: String, kind: Kind) -> Result<usize, String> {
        for _ in 0..16 {
            let mut places = places::candidates(&package, &from, &self.given).into_iter();
            from = places.find(|place| self.open(place)).ok_or("was not found")?;
            match self.files[&from].clone() {
                File::At(found, place) if found == kind => return Ok(place),
                File::At(..) => return Err("is another kind of asset".into()),
                File::Moved(to) => package = to.package,
                File::Refused(why) => return Err(why),
            }
        }
        Err("is redirected without end".into())
    }

    /// Whether there is a file, which is then among `files`.
    fn open(&mut self, path: &Path) -> bool {
        self.files.contains_key(path) || (self.load)(path).map(|asset| self.add(path.to_owned(), asset)).is_some()
    }
}
