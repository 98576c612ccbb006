"""`tf.gfile`: the local file system, under TensorFlow 1's names."""

from levada.core import lazy
from levada.tf.io import gfile

lazy.attach(__name__, "tf.gfile")

GFile = FastGFile = Open = gfile.GFile


def Exists(filename: object) -> bool:
    return gfile.exists(filename)


def IsDirectory(dirname: object) -> bool:
    return gfile.isdir(dirname)


def Glob(filename: object) -> list[str]:
    return gfile.glob(filename)


def ListDirectory(dirname: object) -> list[str]:
    return gfile.listdir(dirname)


def Walk(top: object, in_order: bool = True) -> object:
    return gfile.walk(top, in_order)


def Stat(filename: object) -> object:
    return gfile.stat(filename)


def MkDir(dirname: object) -> None:
    gfile.mkdir(dirname)


def MakeDirs(dirname: object) -> None:
    gfile.makedirs(dirname)


def Remove(filename: object) -> None:
    gfile.remove(filename)


def DeleteRecursively(dirname: object) -> None:
    gfile.rmtree(dirname)


def Copy(oldpath: object, newpath: object, overwrite: bool = False) -> None:
    gfile.copy(oldpath, newpath, overwrite)


def Rename(oldname: object, newname: object, overwrite: bool = False) -> None:
    gfile.rename(oldname, newname, overwrite)
