package confirm

import (
	"regexp"
)

// The words by which a label or a URL is read as an order, in English, German, French, Spanish, Portuguese, Italian, Dutch
// and Russian, a line or so to each, and then in Chinese, Japanese and Korean.

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range labelWords(words) {
		set[word] = true
	}
	return set
}

var (
	// plainVerbs order a commit whatever follows them.
	plainVerbs = wordSet(`delete remove erase destroy purge wipe unsubscribe unpublish revoke deactivate terminate uninstall untrash
		unapprove unfollow unfriend unban unblock unstar unwatch upvote downvote
		lösche entferne
		supprimer supprimez effacer retirer désabonner désinscrire résilier révoquer désactiver dépublier
		eliminar elimina borrar suprimir quitar revocar desactivar desuscribirse
		excluir apagar remover deletar revogar desativar
		eliminare cancella rimuovi revoca disattiva disiscriviti disdici
		verwijder
		удалить стереть отписаться отозвать деактивировать`)

	// everydayVerbs order a commit alone or with a usual object, but also start headlines: "Save the whales".
	everydayVerbs = wordSet(`save send pay buy purchase publish restore revert trash approve reject confirm subscribe donate
		activate disable enable ban suspend refund withdraw resend redeem
		speichere sende bezahle
		enregistrer sauvegarder envoyer payer acheter commander publier restaurer approuver confirmer réserver
		guardar enviar pagar comprar publicar restaurar aprobar confirmar reservar suscribirse
		salvar aprovar
		salva invia paga acquista compra pubblica ripristina approva conferma prenota
		verstuur verzend betaal koop bestel publiceer bevestig herstel
		сохранить отправить оплатить купить заказать опубликовать восстановить одобрить подтвердить забронировать подписаться`)

	// verbsWithObject order a commit only with one: "Cancel" closes a dialog and "Cancel order" does not.
	verbsWithObject = wordSet(`cancel place submit order book post archive close complete finish finalize finalise transfer
		accept decline leave end stop merge empty discard block
		annuler valider passer fermer clôturer vider
		cancelar anular realizar finalizar tramitar cerrar vaciar
		fazer encerrar concluir esvaziar
		annulla effettua completa chiudi svuota ordina
		annuleer plaats
		отменить оформить закрыть очистить`)

	finalVerbs = wordSet(`löschen entfernen speichern senden absenden abschicken bezahlen zahlen kaufen bestellen buchen veröffentlichen
		wiederherstellen kündigen stornieren abbestellen widerrufen deaktivieren bestätigen genehmigen überweisen abonnieren
		verwijderen wissen opslaan verzenden versturen betalen kopen publiceren herstellen opzeggen uitschrijven bevestigen`)
	finalVerbsWithObject = wordSet(`abschließen aufgeben schließen leeren beenden annuleren plaatsen afronden sluiten legen`)

	commitObjects = wordSet(`order orders subscription membership plan account booking reservation appointment payment purchase transfer
		invoice bill bid offer changes change draft post page article revision version comment comments reply review message email mail invite
		invitation request application report feedback item items file issue ticket user member group team project repository trash settings
		profile address card money funds trial vote plugin theme selected checkout donation
		bestellung kauf konto abo abonnement zahlung buchung papierkorb
		commande compte paiement réservation achat modifications brouillon révision commentaire corbeille
		pedido compra cuenta suscripción pago reserva cambios mensaje borrador comentario papelera
		conta assinatura inscrição pagamento alterações mensagem lixeira encomenda
		ordine acquisto abbonamento prenotazione iscrizione modifiche messaggio cestino
		bestelling betaling boeking wijzigingen bericht prullenbak
		заказ подписку аккаунт платёж оплату бронирование изменения сообщение версию`)

	// nounsToo need a sign that they are verbs: "Order now", but not "Order 1001" or "Book reviews".
	nounsToo        = wordSet(`order book post archive purchase`)
	indefinites     = wordSet(`a an un une una um uma us`)
	imperativeSigns = wordSet(`now this these selected again all _quoted ora subito`)
	fillerWords     = wordSet(`now this these my your our the all it again anyway permanently securely immediately continue close exit return
		new _quoted _number _price maintenant le la les l ma mon mes ce cet cette votre ahora ya el los las mi este esta agora o meu minha
		ora subito adesso il lo mio mia questo questa nu de het mijn deze dit сейчас мой мою эту этот`)
	// complements begin what may follow an everyday verb: "Pay with card", "Restore this revision".
	complements  = wordSet(`to with as via by for this these my selected _quoted avec par con com met через`)
	conjunctions = wordSet(`and und et y e en и`)
	leadIns      = wordSet(`yes ok please really permanently definitely i x _price _number _quoted ja oui sí sim да se me`)
	folderNames  = wordSet(`trash spam archive`)

	// topicWords mark a page about an action. viewWords do so in a short label, or name what lives only in the page.
	topicWords = wordSet(`how why what when where guide guides tutorial faq faqs tips explained instructions vs
		wie warum was anleitung pourquoi cómo guía perché guida hoe waarom как почему`)
	viewWords = wordSet(`policy help methods options filter filters sorting selection search formatting
		filtre filtres filtro filtros filtri фильтр фильтры`)

	commitPhrase = regexp.MustCompile(`^(move( \S+){0,6} to( the)? (trash|bin|recycle bin|spam)|mark( \S+){0,3} as (spam|paid|done|complete|resolved)|` +
		`opt out|sign up now|in den papierkorb( .*)?|(mettre|deplacer)( .*)? (a|dans|vers) la corbeille|(mover|enviar)( .*)? (la papelera|a lixeira|o lixo)|` +
		`darse de baja|darme de baja|sposta nel cestino|naar( de)? prullenbak( verplaatsen)?|(verplaats|verplaatsen) naar( de)? prullenbak|переместить в корзину)$`)

	cjkTopic = regexp.MustCompile(`如何|怎么|怎麼|怎样|为什么|已|指南|说明|說明|筛选|篩選|方法|について|とは|済み|履歴|방법|내역|안내|된`)
	cjkOrder = regexp.MustCompile(
		`^(是的?|确认|確認|确定|確定|立即|马上|永久|彻底|徹底|批量|全部)*(删除|刪除|移除|退订|退訂|取消订|取消訂|提交订单|提交訂單|移至回收站|移到回收站)|` +
			`^(是的?|确认|確認|确定|確定|立即|马上)*(支付|付款|购买|購買|下单|下單|发布|發布|發佈|发送|發送|保存|儲存|恢复|還原)(此|这)?(更改|修改|草稿|文章|消息|邮件|评论|订单|版本|设置)?$|` +
			`(削除|消去|送信|保存|購入|投稿|復元|解約|退会|配信停止|登録解除|注文を?確定|(注文|予約)を?キャンセル)(する|します)?$|` +
			`(公開|注文|予約)(する|します)$|^公開$|支払う$|ゴミ箱[にへ]移動|` +
			`(삭제|제거|결제|구매|게시|발행|전송|저장|복원|탈퇴|해지|(주문|구독|예약)취소|수신거부)(하기|합니다)?$|(주문|예약)하기$|보내기$|휴지통으로이동`)

	urlVerbs = wordSet(`delete del remove destroy erase purge trash untrash revert restore rollback publish unpublish approve unapprove
		reject spam unspam subscribe unsubscribe cancel pay buy send save update activate deactivate enable disable install uninstall upgrade
		ban unban revoke archive unarchive confirm vote follow unfollow transfer refund merge duplicate`)
	readingWords = wordSet(`get list view show check preview search query fetch load status form`)
)
