<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE TACtaskdata [
<!ELEMENT TACtaskdata (topic+)>
<!ELEMENT topic (title, docsetA, docsetB)>
]>
<TACtaskdata>

<topic id = "D0001A" category = "1">
	<title> The flooded harbour bridge </title>
	<docsetA id = "D0001A-A">
		<doc id = "EXA_ENG_20050307.0001" />
		<doc id = "EXB_ENG_20050308.0001" />
		<doc id = "EXC20050412.0001" />
	</docsetA>
	<docsetB id = "D0001A-B">
		<doc id = "EXC20050430.0001" />
	</docsetB>
</topic>

</TACtaskdata>
