<totals>
  <total>2</total>
</totals>
