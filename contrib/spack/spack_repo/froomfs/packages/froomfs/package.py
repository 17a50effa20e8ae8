"""For Spack 1.0 or later. In a clone or an unpacked tarball, run:

    spack repo add contrib/spack/spack_repo/froomfs
    spack dev-build froomfs@0.2.0
"""

from typing import List

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import conflicts, depends_on, license, variant, version


class Froomfs(AutotoolsPackage):
    """A FUSE file system that filters, cuts, repairs and merges OTF2 traces as they are read."""

    has_code = False  # There is no address to fetch it from.

    license("BSD-3-Clause")

    version("0.2.0")

    variant("fuse", default=True, description="Mount traces; export and cat work without it")
    variant("mpi", default=False, description="Build froomfs-mpi")

    depends_on("c", type="build")
    conflicts("%gcc@:6")
    # Spack does not run autoreconf without libtool.
    for tool in ("autoconf", "automake", "libtool", "m4", "perl", "pkgconfig"):
        depends_on(tool, type="build")
    depends_on("otf2@3.0:")
    depends_on("glib@2.56:")
    depends_on("json-c@0.13:")
    depends_on("lz4@1.7:")
    depends_on("zlib-api")
    depends_on("libcsv@3:")
    # Its own fusermount3 is not setuid, and would hide the system's.
    depends_on("libfuse@3.3: ~utils", when="+fuse")
    depends_on("mpi", when="+mpi")

    def configure_args(self) -> List[str]:
        arguments = self.with_or_without("fuse") + self.with_or_without("mpi")
        if self.spec.satisfies("+mpi"):
            arguments.append(f"MPICC={self.spec['mpi'].mpicc}")
        return arguments
