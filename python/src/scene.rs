//! Scenes, and handles to their items.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use pyo3::IntoPyObjectExt;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::RwLockExt;
use weft::{Id, Transform};

use crate::assets::{Material, Mesh, Texture};
use crate::convert::{Point, rows};
use crate::curves::{Curves, Points};
use crate::error::{Exception, Result};
use crate::lighting::{Environment, Light};
use crate::media::Medium;
use crate::objects::{Model, Object};
use crate::process;
use crate::viewpoint::Camera;

/// The [`Id`] of an item of any kind.
#[pyclass(module = "weft._weft", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(pub Target);

/// Many of them, which are taken out of their Python objects only once.
#[pyclass(module = "weft._weft", frozen)]
pub struct Handles(Vec<Handle>);

#[pymethods]
impl Handles {
    #[new]
    fn new(handles: Vec<Handle>) -> Self {
        Self(handles)
    }
}

/// Writes what depends on the kind of item, for each class that wraps weft's type of its name.
macro_rules! items {
    ($($kind:ident),+) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Target {
            $($kind(Id<weft::$kind>)),+
        }

        $(impl From<Id<weft::$kind>> for Handle {
            fn from(id: Id<weft::$kind>) -> Self {
                Self(Target::$kind(id))
            }
        }

        impl TryFrom<Handle> for Id<weft::$kind> {
            type Error = Exception;

            fn try_from(handle: Handle) -> Result<Self> {
                let Target::$kind(id) = handle.0 else { return Err(wrong_kind()) };
                Ok(id)
            }
        })+

        #[pymethods]
        impl Handle {
            fn kind(&self) -> &'static str {
                match self.0 { $(Target::$kind(_) => stringify!($kind)),+ }
            }

            fn number(&self) -> u32 {
                match self.0 { $(Target::$kind(id) => id.number()),+ }
            }
        }

        impl Handle {
            fn add(scene: &mut weft::Scene, name: &str, item: &Bound<PyAny>) -> Result<Self> {
                $(if let Ok(item) = item.cast::<$kind>() {
                    return Ok(scene.add(name, item.borrow().0.clone())?.into());
                })+
                Err(wrong_kind())
            }

            fn all(scene: &weft::Scene, kind: &str) -> Result<Vec<Self>> {
                match kind {
                    $(stringify!($kind) => Ok(scene.ids::<weft::$kind>().map(Into::into).collect()),)+
                    _ => Err(wrong_kind()),
                }
            }

            fn find(scene: &weft::Scene, kind: &str, name: &str) -> Result<Self> {
                match kind {
                    $(stringify!($kind) => Ok(scene.find::<weft::$kind>(name)?.into()),)+
                    _ => Err(wrong_kind()),
                }
            }

            fn get(self, py: Python, scene: &weft::Scene) -> Result<Py<PyAny>> {
                Ok(match self.0 { $(Target::$kind(id) => $kind(scene.get(id)?).into_py_any(py)?),+ })
            }

            fn set(self, scene: &mut weft::Scene, item: &Bound<PyAny>) -> Result<()> {
                match self.0 {
                    $(Target::$kind(id) => {
                        let item = item.cast::<$kind>().map_err(PyErr::from)?;
                        Ok(scene.set(id, item.borrow().0.clone())?)
                    })+
                }
            }

            fn remove(self, scene: &mut weft::Scene) -> weft::Result<()> {
                match self.0 { $(Target::$kind(id) => scene.remove(id)),+ }
            }

            fn name(self, scene: &weft::Scene) -> weft::Result<&str> {
                match self.0 { $(Target::$kind(id) => scene.name_of(id)),+ }
            }

            fn rename(self, scene: &mut weft::Scene, name: &str) -> weft::Result<()> {
                match self.0 { $(Target::$kind(id) => scene.rename(id, name)),+ }
            }
        }
    };
}
items!(Mesh, Curves, Points, Texture, Material, Light, Camera, Object, Model);

fn wrong_kind() -> Exception {
    PyTypeError::new_err("the item is of the wrong kind").into()
}

#[pyclass(module = "weft._weft", frozen, weakref)]
pub struct Scene {
    scene: RwLock<weft::Scene>,
    revision: AtomicU64,
}

/// A number that no state of any scene has had.
fn new_revision() -> u64 {
    static REVISIONS: AtomicU64 = AtomicU64::new(0);
    REVISIONS.fetch_add(1, Ordering::Relaxed)
}

impl From<weft::Scene> for Scene {
    fn from(scene: weft::Scene) -> Self {
        Self { scene: scene.into(), revision: new_revision().into() }
    }
}

impl Scene {
    /// Changes with every edit. It stands still while [`Scene::read`]'s guard lives.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Relaxed)
    }

    pub fn read(&self, py: Python) -> RwLockReadGuard<'_, weft::Scene> {
        self.scene.read_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, py: Python) -> RwLockWriteGuard<'_, weft::Scene> {
        let scene = self.scene.write_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        self.revision.store(new_revision(), Ordering::Relaxed);
        scene
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Result<Self> {
        process::claim()?;
        Ok(weft::Scene::new().into())
    }

    fn copy(&self, py: Python) -> Self {
        self.read(py).clone().into()
    }

    fn name(&self, py: Python) -> String {
        self.read(py).name().into()
    }

    fn sources(&self, py: Python) -> Vec<PathBuf> {
        self.read(py).sources().into()
    }

    fn warnings(&self, py: Python) -> Vec<String> {
        self.read(py).warnings().iter().map(ToString::to_string).collect()
    }

    fn add(&self, name: &str, item: &Bound<PyAny>) -> Result<Handle> {
        Handle::add(&mut self.write(item.py()), name, item)
    }

    fn get(&self, py: Python, handle: Handle) -> Result<Py<PyAny>> {
        handle.get(py, &self.read(py))
    }

    fn set(&self, handle: Handle, item: &Bound<PyAny>) -> Result<()> {
        handle.set(&mut self.write(item.py()), item)
    }

    fn remove(&self, py: Python, handle: Handle) -> Result<()> {
        Ok(handle.remove(&mut self.write(py))?)
    }

    fn handles(&self, py: Python, kind: &str) -> Result<Vec<Handle>> {
        Handle::all(&self.read(py), kind)
    }

    fn find(&self, py: Python, kind: &str, name: &str) -> Result<Handle> {
        Handle::find(&self.read(py), kind, name)
    }

    fn holds(&self, py: Python, handle: Handle) -> bool {
        handle.name(&self.read(py)).is_ok()
    }

    fn name_of(&self, py: Python, handle: Handle) -> Result<String> {
        Ok(handle.name(&self.read(py))?.into())
    }

    fn rename(&self, py: Python, handle: Handle, name: &str) -> Result<()> {
        Ok(handle.rename(&mut self.write(py), name)?)
    }

    fn set_transforms(&self, py: Python, objects: &Handles, all: PyBuffer<f64>) -> Result<()> {
        let (all, mut moves) = (all.to_vec(py)?, Vec::with_capacity(objects.0.len()));
        for (index, (&object, &rows)) in
            objects.0.iter().zip(bytemuck::cast_slice(&all)).enumerate()
        {
            let blame = |fault| Exception::setting(format!("transforms[{index}]: {fault}"));
            moves.push((object.try_into()?, Transform::from_rows(rows).map_err(blame)?));
        }
        Ok(self.write(py).set_transforms(&moves)?)
    }

    fn set_colors(&self, py: Python, materials: &Handles, colors: PyBuffer<f64>) -> Result<()> {
        let mut changes = Vec::with_capacity(materials.0.len());
        for (&material, color) in materials.0.iter().zip(rows::<_, 3>(py, &colors)?) {
            changes.push((material.try_into()?, color.map(|channel| channel as f32)));
        }
        Ok(self.write(py).set_colors(&changes)?)
    }

    fn bounds_of(&self, py: Python, object: Handle) -> Result<Option<[Point; 2]>> {
        Ok(self.read(py).bounds_of(object.try_into()?)?)
    }

    fn camera(&self, py: Python) -> Camera {
        Camera(self.read(py).camera().clone())
    }

    fn set_camera(&self, py: Python, camera: &Camera) {
        self.write(py).set_camera(&camera.0);
    }

    fn use_camera(&self, py: Python, camera: Handle) -> Result<()> {
        Ok(self.write(py).use_camera(camera.try_into()?)?)
    }

    fn framed(&self, py: Python, camera: &Camera, size: [u32; 2]) -> Result<Camera> {
        process::claim()?;
        Ok(Camera(self.read(py).framed(&camera.0, size)))
    }

    /// Fits an automatic camera to a frame of another size than it was loaded for, once.
    fn reframe(&self, py: Python, size: [u32; 2]) -> Result<()> {
        process::claim()?;
        let scene = self.read(py);
        let weft::Settings { width, height, .. } = scene.settings();
        if scene.is_framed_automatically() && size != [width, height] {
            let camera = scene.camera_for(size);
            drop(scene);
            self.write(py).set_camera(&camera);
        }
        Ok(())
    }

    fn views(
        &self,
        py: Python,
        count: u32,
        elevations: Option<[f64; 2]>,
        size: [u32; 2],
    ) -> Result<Vec<Camera>> {
        process::claim()?;
        Ok(self.read(py).views(count, elevations, size)?.into_iter().map(Camera).collect())
    }

    fn environment(&self, py: Python) -> Option<Environment> {
        self.read(py).environment().cloned().map(Environment)
    }

    fn set_environment(&self, py: Python, environment: Option<PyRef<Environment>>) {
        self.write(py).set_environment(environment.map(|it| it.0.clone()));
    }

    fn medium(&self, py: Python) -> Option<Medium> {
        self.read(py).medium().cloned().map(Medium)
    }

    fn set_medium(&self, py: Python, medium: Option<&Medium>) {
        self.write(py).set_medium(medium.map(|it| it.0.clone()));
    }

    fn set_sky(&self, py: Python, elevation: f32, azimuth: f32, haze: f32) -> Result<()> {
        process::claim()?;
        Ok(self.write(py).set_sky(elevation, azimuth, haze)?)
    }

    fn animations(&self, py: Python) -> Vec<String> {
        self.read(py).animation_names().into_iter().map(Into::into).collect()
    }

    fn variants(&self, py: Python) -> Vec<String> {
        self.read(py).variant_names().into_iter().map(Into::into).collect()
    }

    fn duration(&self, py: Python) -> f64 {
        self.read(py).duration()
    }

    fn shutter(&self, py: Python) -> [f64; 2] {
        self.read(py).shutter().interval()
    }

    fn set_shutter(&self, py: Python, open: f64, close: f64) -> Result<()> {
        process::claim()?;
        self.write(py).set_shutter(weft::Shutter::new(open, close)?);
        Ok(())
    }

    fn pose(&self, py: Python, seconds: f64) -> Result<()> {
        process::claim()?;
        self.write(py).pose(seconds);
        Ok(())
    }
}
