//! Where the file of a package may be.

use std::path::{Path, PathBuf};

/// The places of a package, such as `/Game/AI/BB_Enemy`, that the asset in `from` refers to; the surest come first.
/// `/Game` is the project's `Content` folder, and any other first word a plug-in's. The `given` files come last.
pub fn candidates(package: &str, from: &Path, given: &[PathBuf]) -> Vec<PathBuf> {
    let words: Vec<&str> = package.split('/').skip(1).collect();
    let is_plain = |word: &&str| !word.is_empty() && !word.contains(['.', '\\', ':']);
    let ([mount, folders @ .., name], true) = (&words[..], words.iter().all(is_plain)) else { return Vec::new() };
    if *mount == "Script" {
        return Vec::new();
    }
    let file = PathBuf::from(format!("{name}.uasset"));
    let inside: PathBuf = folders.iter().map(Path::new).chain([&*file]).collect();
    let content = Path::new("Content").join(&inside);
    let above = |path: PathBuf| from.ancestors().skip(1).map(move |folder| folder.join(&path));
    let mut places = Vec::new();
    if *mount == "Game" {
        let is_plugin = |place: &PathBuf| {
            place.ancestors().nth(content.iter().count() + 1).is_some_and(|folder| folder.ends_with("Plugins"))
        };
        places.extend(above(content.clone()).filter(|place| !is_plugin(place)));
    } else {
        places.extend(above(Path::new(mount).join(&content)));
        places.extend(above(Path::new("Plugins").join(mount).join(&content)));
        places.extend(above(content));
    }
    // A folder that was copied out of its project.
    places.extend(above(inside.clone()).take(folders.len() + 4));
    places.push(from.with_file_name(&file));
    places.extend(given.iter().filter(|path| path.ends_with(&inside)).cloned());
    // Of several with its name, none is more likely.
    if let [only] = given.iter().filter(|path| path.ends_with(&file)).collect::<Vec<_>>()[..] {
        places.push(only.clone());
    }
    places
}
