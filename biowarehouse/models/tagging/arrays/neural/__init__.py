"""The recurrent taggers of Manda et al. (2020), and ELMo. Every module but `monitor` needs torch."""
