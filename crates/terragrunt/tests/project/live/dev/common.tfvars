replicas = 2
zones    = ["a", "b"]
