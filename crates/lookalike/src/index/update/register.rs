//! Records the folders, exclusions and methods that an update names.

use rusqlite::{Connection, params};

use super::Update;
use super::scan::Scope;
use crate::copies::Fingerprint;
use crate::folder::Exclusion;
use crate::index::Index;
use crate::index::catalogue::{folder_key, run};
use crate::index::folders::{follow, roots};
use crate::index::methods::hold;
use crate::{Method, Progress, Result};

pub(super) fn register(
    index: &Index,
    update: &Update,
    scope: &Scope,
    progress: &dyn Progress,
) -> Result<()> {
    let mut connection = index.connect()?;
    let held = index.held(&connection)?;
    let ids: Vec<&str> = held.iter().map(|held| held.descriptor.id()).collect();
    let method = match (&update.method, &update.model) {
        (spec, Some(model)) => Some(Method::with_model(spec.as_ref(), model)?),
        (Some(spec), None) => Some(Method::among(spec, &ids)?),
        (None, None) => held.is_empty().then(Method::default),
    };
    let mut fresh: Vec<_> = method.iter().flat_map(Method::descriptors).collect();
    fresh.retain(|new| {
        !held.iter().any(|old| {
            old.descriptor.id() == new.id()
                && (new.model().is_none() || new.model() == old.descriptor.model())
        })
    });
    // Before anything is recorded, so that a failed download leaves the index as it was.
    fresh.iter().filter(|new| !new.needs_model()).try_for_each(|new| new.prepare(progress))?;

    let transaction = connection.transaction()?;
    for outdated in held.iter().filter(|held| !held.is_current()) {
        hold(&transaction, &outdated.descriptor, outdated.fitted_on)?;
    }
    fresh.iter().try_for_each(|descriptor| hold(&transaction, descriptor, None))?;
    register_folders(&transaction, update, scope)?;
    if setting_changed(&transaction, "release", env!("CARGO_PKG_VERSION"))? {
        // Another release may read what this one could not.
        run(&transaction, "UPDATE file SET retry = 1 WHERE content IS NULL", [])?;
    }
    if setting_changed(&transaction, "fingerprint", &Fingerprint::VERSION.to_string())? {
        run(&transaction, "DELETE FROM fingerprint", [])?;
    }
    Ok(transaction.commit()?)
}

fn register_folders(on: &Connection, update: &Update, scope: &Scope) -> Result<()> {
    follow(on, &scope.folders, !update.exclude.is_empty())?;
    for root in if scope.everything { roots(on)? } else { scope.folders.clone() } {
        if update.reset_exclusions {
            run(on, "DELETE FROM exclusion WHERE root = ?", [folder_key(&root)])?;
        }
        for pattern in &update.exclude {
            let pattern = Exclusion::anchored(&root, pattern);
            Exclusion::new(root.clone(), &pattern)?;
            run(
                on,
                "INSERT OR IGNORE INTO exclusion VALUES (?, ?)",
                params![folder_key(&root), pattern],
            )?;
        }
    }
    Ok(())
}

/// Sets a setting, and tells whether it was something else.
fn setting_changed(on: &Connection, name: &str, value: &str) -> Result<bool> {
    let sql = "INSERT INTO setting VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2";
    Ok(run(on, sql, [name, value])? > 0)
}
