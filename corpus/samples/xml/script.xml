<totals>
  <script xmlns="http://www.w3.org/1999/xhtml">1 + 1</script>
</totals>
