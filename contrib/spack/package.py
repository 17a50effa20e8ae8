"""A Spack recipe. Copy this folder into a repository as packages/froomfs; then, in a clone or an
unpacked tarball, run `spack dev-build froomfs@0.1.0`."""

from typing import List

from spack.package import AutotoolsPackage, depends_on, license, variant, version


class Froomfs(AutotoolsPackage):
    """A FUSE file system that filters, cuts, repairs and merges OTF2 traces as they are read."""

    has_code = False  # There is no address to fetch it from.

    license("BSD-3-Clause")

    version("0.1.0")

    variant("fuse", default=True, description="Mount traces; export and cat work without it")
    variant("mpi", default=False, description="Build froomfs-mpi")

    depends_on("c", type="build")
    for tool in ("autoconf", "automake", "perl", "pkgconfig"):
        depends_on(tool, type="build")
    depends_on("otf2@3.0:")
    depends_on("glib@2.56:")
    # libcsv is taken from the system (libcsv-dev or libcsv-devel).
    for library in ("json-c", "lz4", "zlib-api"):
        depends_on(library)
    depends_on("libfuse@3.3:", when="+fuse")
    depends_on("mpi", when="+mpi")

    def configure_args(self) -> List[str]:
        arguments = self.with_or_without("fuse") + self.with_or_without("mpi")
        if self.spec.satisfies("+mpi"):
            arguments.append(f"MPICC={self.spec['mpi'].mpicc}")
        return arguments
