# These keys override any other profile, so resources and executors do not belong here.
rerun-incomplete: true
# The workflow takes a lock of its own, which ends with the process however that ends.
nolock: true
# A job's key, in the paths of its outputs, already stands for its settings, inputs and code.
rerun-triggers: mtime
max-checksum-file-size: 0
# The rules' priorities give the order, so no solver need start.
scheduler: greedy
