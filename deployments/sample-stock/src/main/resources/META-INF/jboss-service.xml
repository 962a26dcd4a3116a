<?xml version="1.0" encoding="UTF-8"?>
<server xmlns="urn:jboss:service:7.0">
  <mbean code="io.trunkline.sample.stock.Stock" name="trunkline.sample:service=Stock"/>
</server>
