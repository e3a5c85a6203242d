"""English that could be taken for the name of an organism. The lists are model-written."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


ORDINARY_WORDS = _words("""
    bacteria eubacteria viruses virus bacterium fungi archaea bacillus-like cancer major data this paris california
    argentina china india victoria virginia carolina georgia alabama arizona florida montana dakota patagonia tanzania
    andes latina asia america amazonia indonesia lens codon aurora electra inga iris nasa area beta gamma delta alpha
    omega sigma lambda idea via pica nova thymus glycine ammonia bursa fibula patella tibia trachea cornea nucleus
    plasmodium-like lithium indicator conus callosum camera chorus circus flora fauna formosa helix mantis-like matrix
    myopia nervus penicillin radix stigma syncope lacuna inertia insomnia dyspnea ataxia anemia erythema pemphigus
    tinea-like molluscum pituitary ganglion polymerase spectrum venus mars hercules apollo
    permit spot drill ray bay man men pike-like sole ruff swift crane turkey robin martin
    bleak dab char ling bass pout scald blackcap thrift mango-like ginger-like scale comb pollen rape vetch-like
    medic medick rocket sorrel-like flag stock pink rose violet orange lemon-like lime plane ash date fig-like
    cardinal monarch viceroy peacock comma gatekeeper skipper emperor admiral copper hermit
    anthrax smallpox mousepox raccoonpox rickettsialpox ebola
    domestic hybrid hybrids other others common little master marker
""")
"""Genera and common names that usually mean something else. They count only where a document names the taxon."""

NOT_EPITHETS = _words("""
    sp spp ssp subsp var nov gen species strain strains isolate isolates bacterium bacteria virus viruses phage genus
    genera phylum phyla taxa taxon larva larvae pupa pupae alga algae fungi fungus fauna flora microbiota biota
    microflora data media medium area via versus thus plus status locus loci focus foci basis axis analysis
    genesis synthesis pathogenesis biosynthesis morphogenesis embryogenesis oogenesis spermatogenesis mutagenesis
    development complex index matrix cortex apex appendix helix duplex multiplex influx efflux prefix simplex-like
    serum sera plasma spectrum spectra inoculum inocula maximum minimum optimum consensus apparatus nucleus nuclei
    stimulus stimuli conidia conidium hyphae hypha mycelium mycelia sporangia sclerotia flagella flagellum pili pilus
    fimbriae cilia cilium mitochondria cytoplasma retina cornea mucosa epithelia epithelium endothelium epidermis
    testis uterus thorax antenna antennae stomata microglia glia ganglia vertebra saliva sputum formula criteria
    phenomena extra ultra alpha beta gamma delta kappa lambda sigma omega theta zeta epsilon anti multi semi mini
    bacteremia bacteraemia pneumonia septicemia septicaemia fungemia candidemia viremia parasitemia anemia anaemia
    malaria diarrhea diarrhoea asthma meningitis keratitis endocarditis enteritis gastroenteritis colitis mastitis
    arthritis osteomyelitis peritonitis vaginitis cystitis endophthalmitis dermatitis hepatitis encephalitis gastritis
    sepsis lymphoma carcinoma granuloma leukemia edema trauma antigens pathogens allergens specimens screens collagens
    transfer buffer differ confer offer prefer infer refer trigger larger longer stronger messenger color means organs
    humans glucans glycans mannans protozoa protozoans crustaceans orphans spans transgenes oncogenes pseudogenes genes
    nodes modes codes episodes nematodes encodes provides resides besides peptides nucleotides saccharides
    defense response sense antisense dense intense expense crops loops drops develops sensu vitro vivo situ silico
    planta novo incertae sedis calcium sodium potassium magnesium ammonium ammonia urea aquaria consortia consortium
    oxidase placenta lamina extracellular bacilli cocci vaccine infection infections cells cell group like
    herbarium quorum silica tetra supra infra intra meta para bacteriuria microsporidia amoeba amoebae
    india china australia asia africa america korea indonesia malaysia russia canada california argentina
""")
"""Words that follow a genus, or end as Latin does, and are no epithets."""

NOT_ORGANISMS = re.compile(
    r"Proteus syndrome|[Cc]at[- ]scratch|[Cc]hicken ?pox|[Cc]otton[- ](?:wool|swab|plug|thread|fabric)|[Rr]ice et al"
    r"|[Tt]obacco[- ](?:smok|use|control|consum|industr|compan|product|cessation|depend|exposure|advert|tax|chew|abuse)"
    r"|cat\)|[Hh]orse ?shoe|[Mm]ouse[- ](?:click|button|cursor)|[Cc]at[- ]eye|[Hh]uman (?:rights|resources)"
)
"""Phrases that begin with an organism's name and are about something else."""

GENERAL_NOUNS = _words("""
    fungus alga yeast plant tree weed herb shrub vine crop animal insect fish bird mammal pest parasite pathogen host
    predator species specy amoeba ciliate diatom flagellate dinoflagellate nematode protozoan mold mould vector
    seedling seed leaf root flower fruit egg larva adult female male cell oil wood legume cereal lichen
""")
"""Nouns that describe a species before its name, as in "the fungus Neurospora crassa", and do not name it."""

DESCRIPTIVE_WORDS = _words("""
    adult juvenile young old female male larval wild wild-type cultivated domesticated captive farmed cultured
    marine freshwater terrestrial aquatic tropical temperate subtropical coastal endemic native invasive introduced
    endangered threatened rare new novel model parasitic parasitoid predatory pathogenic herbivorous social solitary
    medicinal edible perennial annual small large two three four five one several many whole live living dead
    infected transgenic mutant healthy mature immature important major related using including like malaria vector
    pest host
""")
"""Words that stand before a common name and are no part of it."""

PESTS = """
    aphid weevil beetle moth borer worm bollworm budworm rootworm armyworm hornworm midge planthopper leafhopper
    whitefly thrip mite fly flie maggot looper psyllid sawfly fungus nematode tick flea louse lice frog
""".split()
"""An animal or a fungus is often named after what it lives on."""

KINDS_OF_VIRUS = re.compile(
    r"(?i)(?:recombinant|wild[- ]type|live|attenuated|inactivated|defective|mutant|parental|chimeric|oncolytic|enveloped"
    r"|extracellular|intracellular|mature|endogenous|helper|control|high|low)\b"
)

NOT_PHAGES = re.compile(r"\w*[DR]NAs?|\w+ase|ORFs?\d*|PCR|gp\d+|[A-Z][a-z]{2}[A-Z]\w?|MOIs?|PFUs?|CRISPR.*|ELISAs?")

COLLECTIONS = _words("""
    ATCC DSM DSMZ JCM NBRC IFO KCTC KACC KCCM LMG CCUG CIP NCIMB NCIB NCTC CGMCC CCTCC MCCC GDMCC CECT CCM CBS NRRL MTCC
    VKM BCRC IAM PCC UTEX CCAP CCMP SAG NIES MBIC CAIM KMM CFBP ICMP NCPPB CSUR TISTR TBRC NCYC MUCL FGSC NCDO NCFB IFM
""")
"""Culture collections, whose acronym and number name a strain."""

NOT_STRAINS = re.compile(
    r"(?:1[68]S|2[358]S|5\.8S|[a-z]{0,3}[DR]NAs?|PCR|ITS\d?|ORFs?|LPS|MICs?|CFUs?|[Ff]ig(?:ure)?s?|Tables?|SNPs?|ELISA|pH"
    r"|In|The|We|This|It|A|I|and|or|No|ID|(?:19|20)\d\d|ATP\w*|CO2|H2O2|IL-\d+|CD\d+|WT|[A-Z][a-z]{3,}(?:ing|ion|ed|s))\b(?![/-]\d)"
    r"|[\d.,]+\s?(?:%|[mµμk]?[gLlMm]\b|h\b|min\b|days?\b|[kM]?bp?\b|kDa|times|[-–]fold|°|×|x\s?10)|\d\.\d\b"
)

GENE_NOUNS = re.compile(
    r"[\s-](?:genes?|proteins?|promoters?|homolog\w*|ortholog\w*|enzymes?|operons?|locus|toxins?|subunits?|antigens?"
    r"|mRNA|cDNA|encodes|\w+ases?|domains?|receptors?)\b"
)
"""After a code, these show it to be a gene's or a protein's."""
