-- This version adds the tables of taxonomic profiles, and columns to existing ones. Installing the schemas makes
-- them, so the catalog needs no change here; the number keeps older releases from writing to such a warehouse.
SELECT 1;
