"""`mx.sym.linalg`: the ops of `mx.nd.linalg` as functions of symbols."""

from levada.core import lazy
from levada.mx.nd import linalg
from levada.mx.sym._symbol import composer

det = composer(linalg.det)
extractdiag = composer(linalg.extractdiag)
extracttrian = composer(linalg.extracttrian)
gelqf = composer(linalg.gelqf)
gemm = composer(linalg.gemm)
gemm2 = composer(linalg.gemm2)
inverse = composer(linalg.inverse)
makediag = composer(linalg.makediag)
maketrian = composer(linalg.maketrian)
potrf = composer(linalg.potrf)
potri = composer(linalg.potri)
slogdet = composer(linalg.slogdet)
sumlogdiag = composer(linalg.sumlogdiag)
syevd = composer(linalg.syevd)
syrk = composer(linalg.syrk)
trmm = composer(linalg.trmm)
trsm = composer(linalg.trsm)

lazy.attach(__name__)
