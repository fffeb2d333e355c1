//! A shader's own text for an outside compiler: as a copy of its files, or as one text.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Inclusion, SourceFile, Sources};

impl Sources {
    pub fn has_includes(&self) -> bool {
        !self.files[0].inclusions.is_empty()
    }

    /// Whether moving the text to other lines could change its meaning.
    pub(crate) fn counts_lines(&self) -> bool {
        self.files.iter().any(|file| file.text.contains("__LINE__"))
    }

    /// The main file with each included file in the place of its `#include`.
    pub fn flattened(&self) -> String {
        let mut text = String::new();
        self.flatten(&self.files[0], &mut text);
        text
    }

    fn flatten(&self, file: &SourceFile, text: &mut String) {
        let mut done = file.text.len() - file.text.trim_start_matches('\u{feff}').len();
        for inclusion in &file.inclusions {
            let line = file.range(inclusion.line);
            *text += &file.text[done..line.start];
            done = line.end;
            if let Some(included) = inclusion.file {
                self.flatten(&self.files[included], text);
                // A backslash at the end of a file joins nothing to it.
                *text += if text.ends_with('\\') { "\n\n" } else { "\n" };
            }
        }
        *text += &file.text[done..];
    }

    /// A copy whose main file is `name`, in which a compiler that runs beside that file finds each include under the
    /// name that asks for it. `None` if there are no includes, or if some compiler might still get one wrong.
    pub fn layout(&self, name: &str) -> Option<Layout<'_>> {
        if !self.has_includes() {
            return None;
        }
        // The folder from which each file was reached, relative to the main file.
        let mut folders = vec![PathBuf::new(); self.files.len()];
        let mut places = vec![(PathBuf::from(name), self.text().trim_start_matches('\u{feff}'))];
        for (index, file) in self.files.iter().enumerate() {
            for inclusion in &file.inclusions {
                let (name, included) = (inclusion.portable_name()?, inclusion.file?);
                let beside_includer = folders[index].join(name);
                folders[included] = beside_includer.parent()?.into();
                // vkd3d looks only in the working folder, and Slang only beside the file that asks.
                places.extend([beside_includer, name.into()].map(|path| (path, &*self.files[included].text)));
            }
        }
        let height = places.iter().map(|(path, _)| climb(path)).max().unwrap_or(0);
        let main = std::iter::repeat_n("_", height + 1).chain([name]).collect();
        let mut layout = Layout { main, files: FxHashMap::default(), passages: Vec::new() };
        places.iter().all(|(path, text)| layout.add(path, text)).then_some(layout)
    }
}

impl Inclusion {
    /// Compilers differ on `<name>` and on `\`, and an absolute name would lead one to the user's real file.
    fn portable_name(&self) -> Option<&Path> {
        let name = self.spelling.strip_prefix('"')?.strip_suffix('"')?;
        Some(Path::new(name)).filter(|path| path.is_relative() && !name.contains('\\'))
    }
}

/// The files of a copy, by paths that hold no `..`.
pub struct Layout<'a> {
    /// It lies deep enough for every `..`.
    main: PathBuf,
    files: FxHashMap<PathBuf, &'a str>,
    /// Every folder that a name passes through.
    passages: Vec<PathBuf>,
}

impl<'a> Layout<'a> {
    /// Writes the files below `folder`, and says where the main one is.
    pub fn write(&self, folder: &Path) -> io::Result<PathBuf> {
        self.passages.iter().try_for_each(|passage| fs::create_dir_all(folder.join(passage)))?;
        self.files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))?;
        Ok(folder.join(&self.main))
    }

    /// False if another text has that place.
    fn add(&mut self, path: &Path, text: &'a str) -> bool {
        let mut place = self.main.with_file_name("");
        for part in path.components() {
            self.passages.push(place.clone());
            match part {
                Component::ParentDir => _ = place.pop(),
                part => place.push(part),
            }
        }
        *self.files.entry(place).or_insert(text) == text
    }
}

/// How many levels `path` rises above its start.
fn climb(path: &Path) -> usize {
    let step = |level: &mut isize, part| {
        *level +=
            isize::from(part == Component::ParentDir) - isize::from(matches!(part, Component::Normal(_)));
        Some(usize::try_from(*level).unwrap_or(0))
    };
    path.components().scan(0, step).max().unwrap_or(0)
}
