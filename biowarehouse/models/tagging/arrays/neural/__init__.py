"""The recurrent taggers of Manda et al. (2020), and ELMo. Every module but `settings` needs torch."""
