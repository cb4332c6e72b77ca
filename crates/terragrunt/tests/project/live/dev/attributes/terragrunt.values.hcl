large = "xl"
