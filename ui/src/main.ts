document.body.textContent = "Belay";
