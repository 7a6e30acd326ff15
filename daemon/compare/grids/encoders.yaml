# No encoder, two general ones, and three that were trained on patents. Needs the extra `encoder`.
report: [ensemble]
variants:
  none: {encoder.model: null}
  MiniLM: {encoder.model: sentence-transformers/all-MiniLM-L6-v2}
  MPNet: {encoder.model: sentence-transformers/all-mpnet-base-v2}
  PatentSBERTa: {encoder.model: AI-Growth-Lab/PatentSBERTa}
  PaECTER: {encoder.model: mpi-inno-comp/paecter}
  patembed: {encoder.model: datalyes/patembed-base}
