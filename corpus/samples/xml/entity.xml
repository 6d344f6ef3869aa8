<!DOCTYPE totals [<!ENTITY two "2">]>
<totals>&two;</totals>
