"""One small network, with its last table written in each way that BIF allows."""

HEAD = """network garden { }
variable rain { type discrete [ 2 ] { yes, no }; }
variable hose { type discrete [ 3 ] { <5, 5-12, on/off }; }
variable wet { type discrete [ 2 ] { True, False }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( hose ) { table 0.5, 0.3, 0.2; }
"""
BY_ROWS = """probability ( wet | rain, hose ) {
  (no, on/off) 0.1, 0.9;
  (yes, <5) 0.7, 0.3;
  (yes, 5-12) 0.8, 0.2;
  (yes, on/off) 0.9, 0.1;
  (no, <5) 0.1, 0.9;
  (no, 5-12) 0.4, 0.6;
}
"""
BY_TABLE = """probability(wet|rain,hose){table .7 .8 .9 .1 .4 .1 .3 .2 .1 .9 .6 9e-1;}"""
WITH_REMARKS = """Words may stand between the blocks.
probability ( "wet" "rain" "hose" ) { // no bar, and no commas }
  property "note = a; b }";
  /* (yes, <5) 1, 0;
  */ property url = http://example.org/{x};
  ("yes" "<5") 0.7 0.3; default 0.1 0.9;
  (yes 5-12) 0.8 0.2; (yes, on/off) 0.9 0.1; (no, 5-12) 0.4 0.6;
}
"""
