# Every setting, at its default. Later layers win: this file (--config FILE), the environment
# (PATENTD_KAFKA__BOOTSTRAP_SERVERS), then --set key.path=value.
# A change under "Shapes the model" needs `patentd rebuild`; the rest needs only a restart.

state: state                      # the folder of the journal and snapshots; --state overrides it

kafka:
  bootstrap_servers: [127.0.0.1:9092]
  group_id: patentd               # also the transactional id; one for each state
  topics:
    patents: patents
    labels: patent-labels
    predictions: patent-predictions
    dead_letters: patent-dead-letters
    featurized: patents-featurized
  use_featurized: false           # read what `patentd featurize` replicas wrote
  transaction_timeout_seconds: 60 # a transaction that takes longer is aborted, and sent again
  security_protocol: PLAINTEXT    # or SSL, SASL_PLAINTEXT, SASL_SSL
  tls:
    ca_file: null                 # null trusts the system's authorities
    cert_file: null               # a client certificate and its unencrypted key
    key_file: null
  sasl:
    mechanism: SCRAM-SHA-512      # or SCRAM-SHA-256, PLAIN
    username: null
    password: null                # better: PATENTD_KAFKA__SASL__PASSWORD, or the file
    password_file: null

http:
  host: 127.0.0.1
  port: 9464
  token: null                     # off loopback, the page and the API stay off without one
  token_file: null
  read_only_token: null           # a second token, which cannot write
  read_only_token_file: null
  write: false                    # take patents and labels over HTTP, and from the page

output:
  top: 10                         # length of a published ranking, up to 100
  audit_share: 0.02               # share of confident patents sent to review all the same

workers: 0                        # processes that featurize; worth it for Japanese full text
memory:
  ceiling_mb: 1200                # 450 or more; past it, weak weights go and idle themes wait on disk
snapshots:
  every_events: 40000             # whichever comes first; bounds the replay after a crash
  every_seconds: 600
retention:
  text_days: null                 # drop a labelled patent's text after this; null keeps it
  wait_for: []                    # schemes, such as [ipc, cpc]: keep the text until it has them all,
  wait_days: null                 # but no longer than this after its last label
  dead_letter_days: 90
log:
  format: text                    # or json
  level: info

schemes: {}                       # titles and trees, and your own schemes; see docs/schemes.md
#  cpc: {files: [cpc-titles.zip]}
#  tech: {separator: "/", files: [tech.csv]}

# Shapes the model, except for a task's `serve`, `units` and `selection`.

shard:                            # this daemon's share of the tasks and F-term themes
  index: 0
  count: 1

features:
  en:
    title: 3.0                    # what one occurrence in a section counts for; 0 leaves it out
    abstract: 1.0
    claims: 0.3
    description: 0.5
    description_words: 400        # or all
    metadata: 0.0                 # applicants and inventors
    bigrams: 0.6
    triples: 0.0                  # dependency triples; needs the `triples` extra
  ja:                             # also takes the section weights above
    bigrams: 0.6                  # runs of adjacent nouns
    japanese_character_bigrams: 0.8
  other:                          # every other language; also takes the section weights above
    bigrams: 0.6
parser_model: en_core_web_sm      # spaCy's model for triples, by name or folder

encoder:
  model: null                     # a sentence-transformers model's hub name or folder; see docs/encoder.md
  device: cpu                     # or gpu, where PyTorch finds one; needs no rebuild

tasks:                            # `NAME: null` removes a task
  ipc:
    scheme: ipc                   # ipc, cpc, fi, fterm, or a name under `schemes`
    level: subclass               # subclass, group, subgroup or full; F-terms: term, full; own: 1-9, full
    lang: en                      # a code, a list such as [en, de, zh], or any
    # Every task takes the keys from here on; docs/methods.md explains them.
    hierarchical: false           # answer at every level down to `level`; see docs/hierarchy.md
    learners: [winnow, mtc, naive_bayes, passive_aggressive, arow, ensemble]
    serve: null                   # null serves the ensemble, or without it the first learner
    definitions: []               # files of label titles, or F-term trees
    units: null                   # a table of symbol and examining unit
    selection:
      threshold: auto             # tunes itself for F1; or a number
      threshold_on: probability   # what a number is compared with; or score
      minranks: 1
      maxranks: 100
      target_precision: 0.95      # of the first label, for the route `auto`
      target_label: any           # right if it is any confirmed label; or only the main one
      citation_weight: 0.0        # added to a label's score for each cited patent that has it
      tree_sharing: 0.0           # 0 to 1: how far scores spread along the F-term tree
    winnow:
      preset: tuned               # or published
    mtc:
      variant: handicapped        # or published
    passive_aggressive:
      variant: pa1                # or pa, pa2
      negative_reduction: 0.0
      division: 1
    semantic:                     # the learner that encoder.model adds to every task
      neighbours: 40
  cpc: {scheme: cpc, level: subclass, lang: en}
  ipc_ja: {scheme: ipc, level: subclass, lang: ja}
  fi: {scheme: fi, level: subgroup, lang: ja}
  fterm: {scheme: fterm, level: term, lang: ja}
