//! The build and test commands of a project's toolchains, for where no sandbox can run them unasked.

use crate::rules::{RuleSet, wildcard};
use crate::{Capability, Effect};

/// These commands run the project's code, which the agent can edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Toolchain {
    pub name: &'static str,
    /// Patterns for `shell` allow rules.
    pub patterns: Vec<&'static str>,
}

/// A name, the files that give it away, and its patterns.
const TOOLCHAINS: &[(&str, &[&str], &[&str])] = &[
    ("Cargo", &["Cargo.toml"], &["cargo build *", "cargo check *", "cargo test *", "cargo clippy *", "cargo fmt *"]),
    ("npm", &["package.json"], &["npm test *", "npm run test *", "npm run build *", "npm run lint *"]),
    (
        "pnpm",
        &["pnpm-lock.yaml"],
        &["pnpm test *", "pnpm build *", "pnpm lint *", "pnpm run test *", "pnpm run build *"],
    ),
    ("Yarn", &["yarn.lock"], &["yarn test *", "yarn build *", "yarn lint *"]),
    (
        "Python",
        &["pyproject.toml", "setup.py", "requirements*.txt"],
        &["pytest *", "python -m pytest *", "python -m unittest *", "ruff check *", "mypy *"],
    ),
    ("uv", &["uv.lock"], &["uv run pytest *", "uv run ruff check *", "uv run mypy *"]),
    ("Go", &["go.mod"], &["go build *", "go test *", "go vet *"]),
    ("Maven", &["pom.xml"], &["mvn compile *", "mvn test *", "mvn package *", "mvn verify *"]),
    ("Gradle", &["*.gradle", "*.gradle.kts"], &["gradle build *", "gradle test *"]),
    ("Gradle wrapper", &["gradlew"], GRADLE_WRAPPER),
    ("Make", &["Makefile", "makefile", "GNUmakefile"], &["make", "make build", "make test", "make check"]),
    (".NET", &["*.sln", "*.slnx", "*.csproj", "*.fsproj", "*.vbproj"], &["dotnet build *", "dotnet test *"]),
];

const GRADLE_WRAPPER: &[&str] = if cfg!(windows) {
    &[r".\gradlew build *", r".\gradlew test *", r".\gradlew.bat build *", r".\gradlew.bat test *"]
} else {
    &["./gradlew build *", "./gradlew test *"]
};

pub(crate) fn find(rules: &RuleSet) -> Vec<Toolchain> {
    let entries = rules.layout.project.resolved.read_dir().into_iter().flatten().flatten();
    let names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let is_allowed = |wanted: &str| {
        let mut allowing = rules.permitting(Capability::Shell).filter(|entry| entry.effect() == Effect::Allow);
        allowing.any(|entry| !entry.queries_only && entry.has_pattern(|pattern| wildcard(pattern, wanted)))
    };
    let is_present = |marks: &[&str]| marks.iter().any(|mark| names.iter().any(|name| wildcard(mark, name)));
    let found = TOOLCHAINS.iter().filter(|(_, marks, _)| is_present(marks)).map(|&(name, _, patterns)| Toolchain {
        name,
        patterns: patterns.iter().copied().filter(|pattern| !is_allowed(pattern)).collect(),
    });
    found.filter(|toolchain| !toolchain.patterns.is_empty()).collect()
}
