<?xml version="1.0"?>
<!DOCTYPE DOCSTREAM SYSTEM "a2_newswire_xml.dtd">
<DOCSTREAM>
<DOC id="EXA_ENG_20050307.0001" type="story">
<HEADLINE>
Flood closes harbour bridge
</HEADLINE>
<DATELINE>
NORTH QUAY
</DATELINE>
<TEXT>
<P>
A flood tore a pier from under the town's only harbour bridge on Monday,
cutting off 4,000 people.
</P>
<P>
Nobody was hurt, because police had closed the road an hour earlier. The river
stood three metres above its usual level.
</P>
</TEXT>
</DOC>
<DOC id="EXA_ENG_20050307.0002" type="story">
<HEADLINE>
Library stays open later
</HEADLINE>
<TEXT>
The town library will stay open until nine from next week. Students had asked
for the longer hours.
</TEXT>
</DOC>
</DOCSTREAM>
