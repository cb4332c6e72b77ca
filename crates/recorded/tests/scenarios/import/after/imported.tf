import {
  to = random_integer.priority
  id = "7,1,50"
}

resource "random_integer" "priority" {
  min = 1
  max = 50
}
