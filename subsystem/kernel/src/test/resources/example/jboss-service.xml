<server>
  <mbean code="com.example.Votes" name="example:service=Votes"/>
</server>
