<?xml-stylesheet href="totals.xsl"?>
<totals/>
