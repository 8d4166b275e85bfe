# What the expressions beside this folder can refer to.

locals {
  greeting = "Hi $${name}"
  people   = [{ name = "a", tags = ["x", "y"] }, { name = "b", tags = ["z"] }]
}

variable "strings" {
  type    = list(string)
  default = ["b", 1, true]
}

variable "no_strings" {
  type    = list(string)
  default = []
}

variable "numbers" {
  type    = set(number)
  default = ["10", 9, 10]
}

variable "flags" {
  type    = map(bool)
  default = { a = "true", b = false }
}

variable "no_text" {
  type    = string
  default = null
}

variable "no_list" {
  type    = list(string)
  default = null
}

variable "anything" {
  type    = list(any)
  default = [1, "a"]
}

variable "options" {
  type = object({
    name  = string
    port  = optional(number, 80)
    note  = optional(string)
    inner = optional(object({ on = optional(bool, true) }), {})
  })
  default = { name = 1, port = null }
}

variable "pair" {
  type    = tuple([string, number])
  default = [1, "2"]
}

variable "secret" {
  default   = "hush"
  sensitive = true
}

variable "no_object" {
  type    = object({ on = optional(bool) })
  default = null
}

variable "no_map" {
  type    = map(string)
  default = null
}

variable "no_number" {
  type    = number
  default = null
}
