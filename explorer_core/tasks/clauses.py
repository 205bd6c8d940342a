"""Short English sentences, written for this project, that the graded inputs are made from."""

SHORT = """
Our kitchen smells wonderful. | Winter came very early. | Nobody answered my letter.
These apples taste sour. | Her uncle repairs bicycles. | The bridge looks dangerous.
We painted the door. | My neighbor keeps bees. | Children love this garden.
His coat is wet. | They sold their piano. | The soup needs salt.
I dropped my basket. | She teaches young doctors. | Your train left yesterday.
That river never freezes. | He washed every window. | The baby wants milk.
Snow covered the village. | You forgot your ticket. | Our team played badly.
The museum opens tomorrow. | Birds ate the bread. | My sister hates coffee.
This hotel seems expensive. | They built three houses. | The teacher looked tired.
We heard strange music. | Her dog sleeps outside. | I ordered some fish.
Those shoes are dirty. | He broke another glass. | The island has mountains.
She bought yellow flowers. | Everyone liked the cake. | My brother studies history.
The road was empty. | You deserve better friends. | Wind closed the gate.
Their daughter writes poems. | We need more chairs. | The bank called twice.
I cleaned the garage. | His plan sounds risky. | Students fill the library.
The horse drank water. | She found my keys. | Our boat is small.
They visited several churches. | This lamp works well. | He collects old maps.
The sky turned red. | My grandmother grows tomatoes. | You sing too loudly.
Rain ruined our picnic. | The lawyer arrived late. | We borrowed his truck.
Her eyes are green. | I prefer warm weather. | The cat stole cheese.
"""

LONG = """
The farmer carried two heavy baskets of potatoes. | My father reads the newspaper in the garden.
We waited for the bus under a tree. | She left her blue hat at the restaurant.
A young woman is painting the kitchen wall. | They walk to the beach after every storm.
I want to learn Spanish before next summer. | His mother works in a very large hospital.
The children built a castle with wet sand. | You should drink more water during the day.
Our teacher told us a long funny story. | He parked his new car behind the station.
Three musicians are playing music near the fountain. | The little girl gave her brother an orange.
We ate dinner together on a quiet terrace. | My friend sent me a photo from Canada.
She always opens the window in the morning. | The police found a wallet on the stairs.
I cannot remember the name of that song. | An old man is feeding the hungry ducks.
They moved to a small town in April. | Your cousin plays tennis better than my wife.
The doctor asked him to stay in bed. | He wrote his address on a white envelope.
Two black dogs are running across the field. | We will finish this difficult work by Friday.
Her husband cooks rice and chicken every Sunday. | The store closes early because of the snow.
I put your books on the wooden table. | A tall boy jumped into the cold lake.
She wears a red dress to every party. | The workers are repairing the roof this week.
You can see the ocean from my bedroom. | My aunt keeps her money in a box.
They watched a sad movie about the war. | The plane landed safely in the thick fog.
He never eats meat when he is traveling. | We planted some roses in front of school.
A policeman helped the tourists find their hotel. | I met your parents at the airport yesterday.
The baker starts his day before the sun. | She bought a warm sweater for her son.
Our neighbors invited us to their summer house. | His grandfather taught him how to catch fish.
The students are waiting outside the main office. | You left the milk on the kitchen floor.
My daughter draws horses with a green pencil. | They climbed the mountain without any good shoes.
A thin cat is sleeping beside the fire. | We often talk about politics during our lunch.
He dropped his phone into the hot soup. | The nurse brought a blanket and some tea.
I spent the whole evening fixing my computer. | She swims in the river with her friends.
Several people are dancing in a narrow street. | The king lived alone in a dark forest.
Your answer surprised everyone in the meeting room. | We bought fresh eggs at the village market.
His sister speaks four languages and loves poetry. | The last train leaves the city at midnight.
"""


def sentences(block: str) -> list[str]:
    return [sentence.strip() for line in block.strip().split("\n") for sentence in line.split("|")]
