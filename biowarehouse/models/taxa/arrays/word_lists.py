"""English that could be taken for the name of an organism. The lists are model-written."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


ORDINARY_WORDS = _words("""
    admiral agnosia alabama alberta alexa alexander alexandra alexia alicia almeida alpha amazonia america ammonia
    andes andromeda anemia angela angelina angler anna anoxia anthrax antonia apache apollo appalachia arabia
    archaea area argentina argentine arizona armada ash asia assessor ataxia athletes atlanta augusta aurelia aurora
    automate bacteria bacterium bantam barbara basilea bay beringia beta blackcap blacksmith bleak brenda bronchus
    bulgaria bullseye bursa caecum cafeteria california callosum camera camilla cancer cannula capsula cardinal
    carlotta carolina cassie castilla cercaria cerebella chalazion chandra char cheat chelator chess chichester
    chimera china chocolate chorda chorus churchill circus cis cisco citron clarissa clary claudius cleopatra cline
    clipper cloaca coccus codon cola colon comet commodore compton consul copper copula cornea corona cosmos
    cotyledon crane cutthroat cyanobacterial cyanobacterium cylinder cynthia dab dakota daphne data date delta
    dialysis discus doris dracula drill dyspnea earthworm ebola electra electron ellipse emerald emesis emilia
    emperor erica erythema eubacteria eubacterial euphoria exophthalmus exosporium falcon fauna felicia fibula fig
    fimbria fisher flora florida formosa fossa freak fresno friar fungi gamma ganglion garcia gatekeeper georgia
    glassy glaucoma glomus glycine gonzaga graining gramma hammerhead harlequin harrier helix hercules hermes hermit
    hippocampus hitch honesty honeycomb honeydew humpback hydrops icterus idea imperator india indicator indigo
    indonesia inertia inga insomnia iris isabella italica jaguar jessica joanna julia lacuna lambda lamella lamina
    laminae lanka latina lens leptonema libido lime ling lithium liverwort loggerhead lucerne lucifer major
    malachite malaya mammoth man manga marcia marijuana marina marlin marrow mars martin massilia matilda matrix
    maximus medic medina mediterranea melasma melinda melissa memphis mendoza meniscus microbiota microtome midge
    minerva mixta modulus molina molluscum molly monarch monas montana morula mousepox muscovy mycetoma myopia
    namibia nasa nauplius nawab nebula neglecta nematodes nemesis nervus nevada nicola niger nightingale nipponbare
    nirvana nova nucleus obama oceania oestrus omega orange oscar padma pamplona pan panacea panama pandora pannus
    papyrus paris paronychia patagonia patella patricia peacock pegasus pemphigus penelope penicillin pensacola
    permit phoebe phoenix phyla phyllis pica pima pinna pitchfork planes plantain platysma pleuropneumonia plutonium
    podium pollock polycephalum polymorphum porphyria pout praxis primate proboscis propolis pseudoviral pseudovirus
    psyche pterygia purpura python quinine quintana raccoonpox racer rachis radix rape rappaport ray rebecca redhead
    regina renilla rhizobacteria rhizobacterial rhizobacterium rickettsialpox robin rocket roundworm rover rowan
    ruff sable saga santiago satellite satellites sawtooth scabies scleroderma sclerotia scotia searcher sepsis
    sergio sigma skipper smallpox sonora spectrum spheroides sphinx spirillum spirochaete spot spotty squash stator
    stella stenosis stereopsis stigma strawman sunrise suzuki swift sylvia synapsis syncope systole tanzania tetra
    this thrift thrombus thymus tibia timothy tinea tor trachea trachoma trapezium trematodes trivia tuber turbo
    turkey twister umbilicus unicorn vagrant valencia valgus vanessa variola venus veronica verruca vertigo via
    viceroy victoria villa violet virginia virus viruses wanderer witch yawning
""")
"""Genera and common names that usually mean something else. They count only where a document names the taxon."""

ORDINARY_ENDINGS = _words("""
    agent all angle animal arch awake away baby back backbone baker bark bill bit black bleeding blood blue bonnet
    border bottle box boy bread break breath brown brush bubble cage cap carriage chain cheek chest chief clock club
    cluster column comb companion cone copper cream cross deal deep disease doctor dollar dream drop dust ear earth
    egg elastic eye family feather file finger finish fiscal flag flame flash flat food foot forest gall gangrene
    ghost glass glassy gold gray green ground gun hand happy head heart herb horn hour house hybrid killer knee
    labyrinth ladder leaf leg lid line lip long love major maker man mantle map master mat mate mercury migrant
    mildew milk million mimic minute morning mountain mouth needle night oil other paper patch pathogen paw pearl
    pen pink plant pleasure poison predator prominent puff purple quarter quick race ridge ring rock rod root rot
    rough scale sea seed shell shot sister skin smoke snout solid spike spindle spot spring square star stock stone
    straw stream string sulfur sum surgeon sweet tail tear teeth throat thumb tip toe tongue tooth valley vector
    vein wave wheel white wing wood work yellow
""")
"""So it is with common names of several words that end in these, such as "red box" and "large white"."""

NOT_EPITHETS = _words("""
    aff africa alga algae allergens alpha america ammonia ammonium amoeba amoebae anaemia analysis anemia antenna
    antennae anti antigens antisense antisera apex apparatus appendix aquaria area argentina arthritis asia asthma
    australia axis bacilli bacteraemia bacteremia bacteria bacterium bacteriuria basis besides beta biosynthesis
    biota buffer calcium california canada candidemia carcinoma cell cells chassis china cilia cilium citizens cocci
    codes colitis collagens color complex confer conidia conidium consensus consortia consortium cornea cortex
    criteria crops crustaceans cystitis cytoplasma data defense delta dense dermatitis development develops diarrhea
    diarrhoea differ drops duplex edema efflux embryogenesis encephalitis encodes endocarditis endophthalmitis
    endothelium enteritis epidermis episodes epithelia epithelium epsilon expense extra extracellular exuviae fauna
    fimbriae flagella flagellum flora foci focus formula fungemia fungi fungus gamma ganglia gastritis
    gastroenteritis gen genera genes genesis genus glia glucans glycans granuloma group helix hepatitis herbarium
    humans hypha hyphae incertae index india indians indonesia infection infections infer influx infra inocula
    inoculum intense intra isolate isolates kappa keratitis korea lambda lamina larger larva larvae leukemia like
    loci locus longer loops lymphoma magnesium malaria malaysia mannans mastitis matrix maximum means media medium
    meningitis messenger meta microbiota microflora microglia microsporidia mini minimum mitochondria modes
    morphogenesis mucosa multi multiplex mutagenesis mutants mycelia mycelium nauplii nematodes nodes nov novo
    nuclei nucleotides nucleus offer omega ommatidia oncogenes oogenesis optimum organs orphans osteomyelitis
    oxidase para parasitemia pathogenesis pathogens peptides peritonitis phage phenomena phyla phylum pili pilus
    placenta planta plasma plus pneumonia potassium prefer prefix protozoa protozoans provides pseudogenes
    pseudoplasmodia pupa pupae quorum races refer resides response retina rhizobacteria russia saccharides saliva
    sclerotia screens section sedis semi sense sensu sepsis septicaemia septicemia sera serotypes serum sigma silica
    silico situ sodium sp spans species specimens spectra spectrum spermatogenesis sporangia spp sputum ssp status
    stimuli stimulus stomata strain strains stronger subg subgenera subgenus subsp supra synthesis taxa taxon testis
    tetra theta thorax thus transfer transgenes trauma trigger ultra urea uterus vaccine vaginitis var versus
    vertebra veterans via viremia virus viruses vitro vivo zeta
""")
"""Words that follow a genus, or end as Latin does, and are no epithets."""

NOT_GENERA = _words("""
    acne alopecia angiokeratoma anorexia bulimia chorea cisterna condyloma corpus diabetes ductus dura fovea fructus
    herpes lamina lichen lupus macula materia medulla myasthenia pars placenta radix rhizoma situs substantia tabula
    terra truncus tunica vena xeroderma zona
""")
"""The first words of Latin terms of anatomy, medicine and pharmacy, such as "Lamina propria"."""

NOT_ORGANISMS = re.compile(
    r"Turkey|Proteus syndrome|[Cc]at[- ]scratch|[Cc]hicken ?pox|[Cc]otton[- ](?:wool|swab|plug|thread|fabric)"
    r"|[A-Z]\w++,? (?:et al\b|University)"
    r"|[Tt]obacco[- ](?:smok|use|control|consum|industr|compan|product|cessation|depend|exposure|advert|tax|chew|abuse)"
    r"|cat\)|[Hh]orse ?shoe|[Mm]ouse[- ](?:click|button|cursor)|[Cc]at[- ]eye|[Hh]uman (?:rights|resources)"
)
"""Phrases that begin with a name of one word and are about something else."""

GENERAL_NOUNS = _words("""
    fungus alga yeast plant tree weed herb shrub vine crop animal insect fish bird mammal pest parasite pathogen host
    predator species specy amoeba ciliate diatom flagellate dinoflagellate nematode protozoan mold mould vector
    seedling seed leaf root flower fruit egg larva adult female male cell oil wood legume cereal lichen
    blight wilt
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

PESTS = _words("""
    aphid weevil beetle moth borer worm bollworm budworm rootworm armyworm hornworm midge planthopper leafhopper
    whitefly thrip mite fly flie maggot looper psyllid sawfly fungus nematode tick flea louse lice frog
""")
"""An animal or a fungus is often named after what it lives on."""

KINDS_OF_VIRUS = re.compile(
    r"(?i)(?:recombinant|wild[- ]type|live|attenuated|inactivated|defective|mutant|parental|chimeric"
    r"|oncolytic|enveloped|extracellular|intracellular|mature|endogenous|helper|control|high|low)\b"
)

NOT_PHAGES = re.compile(r"\w*[DR]NAs?|\w+ase|ORFs?\d*|PCR|gp\d+|[A-Z][a-z]{2}[A-Z]\w?|MOIs?|PFUs?|CRISPR.*|ELISAs?")

COLLECTIONS = _words("""
    ATCC DSM DSMZ JCM NBRC IFO KCTC KACC KCCM LMG CCUG CIP NCIMB NCIB NCTC CGMCC CCTCC MCCC GDMCC CECT CCM CBS NRRL MTCC
    VKM BCRC IAM PCC UTEX CCAP CCMP SAG NIES MBIC CAIM KMM CFBP ICMP NCPPB CSUR TISTR TBRC NCYC MUCL FGSC NCDO NCFB IFM
""")
"""Culture collections, whose acronym and number name a strain."""

NOT_STRAINS = re.compile(
    r"(?:1[68]S|2[358]S|5\.8S|[a-z]{0,3}[DR]NAs?|PCR|ITS\d?|ORFs?|LPS|MICs?|CFUs?|[Ff]ig(?:ure)?s?|Tables?|SNPs?|ELISA|pH"
    r"|In|The|We|This|It|A|I|and|or|No|ID|(?:19|20)\d\d|ATP\w*|CO2|H2O2|IL-\d+|CD\d+|WT|[IEL][CD]50|F[12]|T\dS[ES]s?|DSM-\d|Supplementary|Additional|Chinese|Strain|[A-Z][a-z]{3,}(?:ing|ion|ed|s))\b(?![/-]\d)"
    r"|[\d.,]+\s?(?:%|[mµμk]?[gLlMm]\b|h\b|min\b|days?\b|[kM]?bp?\b|kDa|times|[-–]fold|°|×|x\s?10)|\d\.\d\b"
)

GENE_NOUNS = re.compile(
    r"[\s-](?:genes?|proteins?|promoters?|homolog\w*|ortholog\w*|enzymes?|operons?|locus|toxins?|subunits?|antigens?"
    r"|mRNA|cDNA|encodes|effectors?|expression|transcripts?|\w+ases?|domains?|receptors?)\b"
)
"""After a code, these show it to be a gene's or a protein's."""
