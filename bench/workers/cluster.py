Cluster = None
